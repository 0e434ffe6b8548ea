#include "drain.h"

#include "object_output.h"
#include "site.h"
#include "trace/output.h"
#include "trace/ring_writer.h"
#include "tracking.h"
#include "turn.h"

#include <unistd.h>

static void lose_for_ledger(size_t count)
{
	tracking_lose(count, ledger_size() + count >= LEDGER_LIMIT ? WIRE_END_LOST_PAST_LIMIT
	                                                           : WIRE_END_LOST_FOR_MEMORY);
}

static bool enter_in_ledger(struct log *log, const struct taken *taken)
{
	const uint64_t first_id = ledger_next_id();
	const size_t count = taken->count;
	size_t holes = 0;
	for (size_t i = log->has_frees ? 0 : count; i < count; i++)
		holes += !taken->addresses[i];
	const bool entered = ledger_add(taken->addresses, taken->details, count, holes);
	if (!entered)
		lose_for_ledger(count);
	else if (site_any_has_headers())
		headers_read(&log->newest, taken->addresses, taken->details, count, first_id);
	return entered;
}

/* Writes what log_change() noted. The births of these objects must be written first. */
static void write_changes(struct log *log, const struct taken *taken)
{
	if (!log->has_frees)
		return;
	const uint64_t first_id = ledger_next_id() - taken->count;
	for (size_t i = 0; i < taken->change_count; i++) {
		const struct change change = taken->changes[i];
		const uint64_t id = first_id + change.position;
		if (change.size == VIEW_CHANGE_UNDER_WAY)
			log->moving_id = id;
		else
			object_output_resized(
			        id,
			        ledger_keeps_details() ? ledger_detail(ledger_find_id(id)) : NULL,
			        change.size);
	}
	object_output_freed_early(taken->addresses, taken->count, first_id, log->time);
}

/*
 * Adds to the ledger the births that the recorder took from the logs and wrote itself. They are
 * added in the order in which the recorder numbered them, so that they get the same ids.
 */
static void follow_recorder(void)
{
	for (bool found = true; found;) {
		found = false;
		FOR_EACH_LOG (log) {
			const uint32_t first = log->drained,
			               end = turn_taken_next(log->shared, first, log->count,
			                                     ledger_next_id());
			if (end == first)
				continue;
			const struct taken taken = log_take(log, first, end);
			if (enter_in_ledger(log, &taken)) {
				output_count(taken.count, 0, 0);
				write_changes(log, &taken);
			}
			turn_note_drained(log->shared, log->drained = end);
			found = true;
		}
	}
	FOR_EACH_LOG (log)
		turn_forget_taken(log->shared);
}

static struct ring_slot *begin_turn(void)
{
	struct ring_slot *slot = ring_slot();
	if (slot && turn_begin(slot))
		follow_recorder();
	return slot;
}

static void end_turn(struct ring_slot *const *slot)
{
	if (*slot)
		turn_end(*slot, ledger_next_id(), !log_is_closed() && !site_any_has_many_types());
}

/* Keeps the recorder from taking births until the end of the enclosing block (see turn.h). */
#define TAKE_TURN()                                                                                \
	struct ring_slot *const turn __attribute__((cleanup(end_turn), unused)) = begin_turn()

static struct maker maker_of(const struct log *log)
{
	return (struct maker){log->thread, log->time, log->tag};
}

static void enter_typed(const uintptr_t *addresses, const detail_t *details, size_t count,
                        void *log)
{
	const uint64_t first_id = ledger_next_id();
	const struct maker maker = maker_of(log);
	const struct taken taken = {addresses, details, count, NULL, 0};
	if (!tracking_kinds() || !enter_in_ledger(log, &taken))
		return;
	object_output_births(details, count, first_id, &maker);
	write_changes(log, &taken);
}

/* A log with changes was filled before any site had many types, so none of its births must wait. */
static void drain(struct log *log)
{
	const uint32_t first = log->drained, end = log_published(log);
	const uint64_t first_id = ledger_next_id();
	if (end <= first)
		return;
	const struct taken taken = log_take(log, first, end);
	const struct maker maker = maker_of(log);
	if (tracking_kinds() && site_any_has_many_types() && !taken.change_count) {
		typing_add(&log->waiting, taken.addresses, taken.details, taken.count, enter_typed,
		           log);
	} else if (tracking_kinds() && enter_in_ledger(log, &taken)) {
		turn_note_sending(log->shared, end, ledger_next_id());
		object_output_births(taken.details, taken.count, first_id, &maker);
		write_changes(log, &taken);
	}
	turn_note_drained(log->shared, log->drained = end);
}

void drain_own_log(void)
{
	if (!own_log.log || own_log.log->drained == PEEK(own_log.log->count))
		return;
	TAKE_TURN();
	drain(own_log.log);
}

static void retry(struct log *log, struct deadline deadline)
{
	if (log->waiting.count)
		typing_retry(&log->waiting, deadline, enter_typed, log);
}

void drain_due(struct deadline deadline)
{
	TAKE_TURN();
	FOR_EACH_LOG (log) {
		drain(log);
		retry(log, deadline);
		if (deadline.which == DUE_UNMARKED || deadline.which == DUE_ALL)
			headers_read_unfinished(&log->newest);
	}
}

void drain_all_logs(void)
{
	drain_due((struct deadline){DUE_NONE, NULL});
}

void drain_everything(void)
{
	drain_due((struct deadline){DUE_ALL, NULL});
}

void drain_tell_recorder(void)
{
	TAKE_TURN();
}

uintptr_t *drain_and_find(const void *object)
{
	drain_own_log();
	if (own_log.log && own_log.log->waiting.count > own_log.log->waiting.tried) {
		TAKE_TURN();
		retry(own_log.log, (struct deadline){DUE_IF_NEW, object});
	}
	uintptr_t *entry = ledger_find(object);
	if (entry)
		return entry;
	drain_due((struct deadline){DUE_ONE, object});
	return ledger_find(object);
}

void drain_one_birth(uintptr_t address, detail_t detail)
{
	if (!tracking_kinds())
		return;
	TAKE_TURN();
	const uint64_t id = ledger_next_id();
	if (ledger_add(&address, &detail, 1, 0))
		object_output_births(&detail, 1, id,
		                     &(struct maker){(uint32_t)gettid(), clock_now(), log_tag()});
	else
		lose_for_ledger(1);
}

bool drain_and_tag(const char *tag)
{
	if (!log_adopt())
		return false;
	drain_own_log();
	log_set_tag(tag);
	return true;
}

bool drain_for_room(void)
{
	if (log_is_ready())
		return true;
	if (!log_adopt())
		return false;
	log_sum();
	TAKE_TURN();
	drain(own_log.log);
	log_renew();
	return true;
}

void drain_and_retire(void)
{
	log_sum();
	TAKE_TURN();
	if (own_log.log) {
		drain(own_log.log);
		retry(own_log.log, (struct deadline){DUE_ALL, NULL});
		headers_note_finished(&own_log.log->newest);
		log_write_name(own_log.log);
	}
	log_interrupt();
	own_log.log = NULL;
}
