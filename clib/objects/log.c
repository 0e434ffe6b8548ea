#include "log.h"

#include "base/lock.h"
#include "base/memory.h"
#include "base/threads.h"
#include "object_output.h"
#include "site.h"
#include "trace/output.h"
#include "trace/ring_writer.h"
#include "trace/ticker.h"
#include "tracking.h"

#define FOR_EACH_LOG(item)                                                                         \
	FOR_EACH_THREAD (thread)                                                                   \
		for (struct log *item = thread->log; item; item = NULL)

static _Atomic uint32_t is_closed;
static THREAD_LOCAL bool was_closed_here;
static bool any_was_freed; /* by log_free() */

static struct made made_until(const struct thread_state *thread, uint32_t count)
{
	struct made made = thread->made;
	for (uint32_t i = thread->log->summed; thread->sums && i < count; i++) {
		made.objects++;
		made.bytes += detail_size(thread->log->shared->details[i]);
	}
	return made;
}

struct made log_made_by(const struct thread_state *thread)
{
	return thread->log ? made_until(thread, thread->log->count) : thread->made;
}

void log_sum(void)
{
	if (!self.log)
		return;
	const uint32_t count = PEEK(self.log->count);
	self.made = made_until(&self, count);
	self.log->summed = count;
}

static void lose_for_ledger(size_t count)
{
	tracking_lose(count, ledger_size() + count >= LEDGER_LIMIT ? WIRE_END_LOST_PAST_LIMIT
	                                                           : WIRE_END_LOST_FOR_MEMORY);
}

static bool enter_in_ledger(struct log *log, const uintptr_t *addresses, const detail_t *details,
                            size_t count)
{
	const uint64_t first_id = ledger_next_id();
	size_t holes = 0;
	for (size_t i = 0; any_was_freed && i < count; i++)
		holes += !addresses[i];
	const bool entered = ledger_add(addresses, details, count, holes);
	if (!entered)
		lose_for_ledger(count);
	else if (site_any_has_headers())
		headers_read(&log->newest, addresses, details, count, first_id);
	return entered;
}

/* After the births have been written. */
static void write_frees(const struct log *log, const uintptr_t *addresses, size_t count)
{
	if (any_was_freed)
		object_output_freed_early(addresses, count, ledger_next_id() - count, log->time);
}

/* Enters the births that the recorder has written, in the order in which it numbered them. */
static void follow_recorder(void)
{
	for (bool found = true; found;) {
		found = false;
		FOR_EACH_LOG (log) {
			const uint32_t taken = log->shared->taken;
			if (taken <= log->drained || taken > log->count ||
			    log->shared->taken_first_id != ledger_next_id())
				continue;
			if (enter_in_ledger(log, log->addresses + log->drained,
			                    log->shared->details + log->drained,
			                    taken - log->drained)) {
				output_count(taken - log->drained, 0, 0);
				write_frees(log, log->addresses + log->drained,
				            taken - log->drained);
			}
			log->shared->drained = log->drained = taken;
			found = true;
		}
	}
	FOR_EACH_LOG (log)
		log->shared->taken = 0;
}

/* Keeps the recorder from the logs. See enum ring_turn. */
static struct ring_slot *begin_turn(void)
{
	struct ring_slot *slot = ring_slot();
	const uint32_t next = slot ? (PEEK(slot->turn) / RING_TURNS + 1) * RING_TURNS : 0;
	if (slot && atomic_exchange(&slot->turn, next + RING_DRAINING) % RING_TURNS == RING_TAKEN)
		follow_recorder();
	return slot;
}

static void end_turn(struct ring_slot *const *slot)
{
	if (!*slot)
		return;
	(*slot)->next_id = ledger_next_id();
	if (!is_closed && !site_any_has_many_types())
		atomic_store_explicit(&(*slot)->turn, PEEK((*slot)->turn) - RING_DRAINING,
		                      memory_order_release);
}

/* Until the end of the block. */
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
	if (!tracking_kinds() || !enter_in_ledger(log, addresses, details, count))
		return;
	object_output_births(details, count, first_id, &maker);
	write_frees(log, addresses, count);
}

static void drain(struct log *log)
{
	const uint32_t first = log->drained,
	               end = is_closed && !(was_closed_here && log == self.log)
	                             ? log->closed_at
	                             : atomic_load_explicit(&log->count, memory_order_acquire);
	const uint64_t first_id = ledger_next_id();
	if (end <= first)
		return;
	const uintptr_t *addresses = log->addresses + first;
	const detail_t *details = log->shared->details + first;
	const struct maker maker = maker_of(log);
	if (tracking_kinds() && site_any_has_many_types()) {
		typing_add(&log->waiting, addresses, details, end - first, enter_typed, log);
	} else if (tracking_kinds() && enter_in_ledger(log, addresses, details, end - first)) {
		log->shared->sent_end_id = ledger_next_id();
		atomic_signal_fence(memory_order_seq_cst);
		log->shared->sent = end;
		object_output_births(details, end - first, first_id, &maker);
		write_frees(log, addresses, end - first);
	}
	POKE(log->shared->drained, log->drained = end);
}

void log_drain_own(void)
{
	if (!self.log || self.log->drained == PEEK(self.log->count))
		return;
	TAKE_TURN();
	drain(self.log);
}

static void retry(struct log *log, struct deadline deadline)
{
	if (log->waiting.count)
		typing_retry(&log->waiting, deadline, enter_typed, log);
}

void log_drain_due(struct deadline deadline)
{
	TAKE_TURN();
	FOR_EACH_LOG (log) {
		drain(log);
		retry(log, deadline);
		if (deadline.which == DUE_UNMARKED || deadline.which == DUE_ALL)
			headers_read_unfinished(&log->newest);
	}
}

void log_drain_all(void)
{
	log_drain_due((struct deadline){DUE_NONE, NULL});
}

void log_withhold(void)
{
	TAKE_TURN();
}

uintptr_t *log_find(const void *object)
{
	log_drain_own();
	uintptr_t *entry = ledger_find(object);
	if (entry)
		return entry;
	log_drain_due((struct deadline){DUE_ONE, object});
	return ledger_find(object);
}

static uintptr_t *among_latest(struct log *log, const void *object)
{
	enum { LATEST = 16 };
	for (uint32_t count = PEEK(log->count), i = count; i > 0 && count - i < LATEST; i--)
		if (log->addresses[i - 1] == (uintptr_t)object)
			return &log->addresses[i - 1];
	return NULL;
}

/* Until the lock is taken, another thread may drain the log, and a signal handler refill it. */
bool log_free(const void *object)
{
	struct log *log = self.log;
	uintptr_t *address = log_is_ready() ? among_latest(log, object) : NULL;
	if (!address)
		return false;
	HOLD_BRIEFLY(LOCK_RECORDS);
	if (!log_is_ready() || tracking_kinds() != KIND_PACKED || site_any_has_many_types() ||
	    address != among_latest(log, object) || address < log->addresses + log->drained)
		return false;
	*address = 0;
	return any_was_freed = true;
}

void log_close(void)
{
	TAKE_TURN();
	FOR_EACH_LOG (log)
		log->closed_at = log->count;
	is_closed = was_closed_here = true;
}

void log_open(void)
{
	was_closed_here = false;
	if (atomic_exchange(&is_closed, false))
		futex_wake(&is_closed);
}

void log_await_opening(void)
{
	enum { WAIT_MS = 500 };
	while (PEEK(is_closed) && !was_closed_here && !lock_is_held()) {
		const int error = errno;
		futex_wait(&is_closed, true, WAIT_MS);
		errno = error;
	}
}

void log_discard_all(void)
{
	FOR_EACH_LOG (log) {
		log->shared->drained = log->drained = log->count;
		log->waiting.count = 0;
		log->newest.is_set = false;
	}
}

void log_bypass(uintptr_t address, detail_t detail)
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

static bool adopt(void)
{
	struct thread *thread = threads_join();
	if (thread && !thread->log && (thread->log = memory_keep(sizeof *thread->log)))
		thread->log->shared = &thread->log->spare;
	struct log *log = self.log = thread ? thread->log : NULL;
	if (log) {
		log->thread = thread->id;
		log->summed = PEEK(log->count);
		*log->tag = 0;
	}
	return log;
}

bool log_put_tag(const char *tag)
{
	if (!self.log && !adopt())
		return false;
	log_drain_own();
	const size_t length = utf8_length_within(tag, WIRE_TEXT_MAX);
	memmove(self.log->tag, tag, length);
	self.log->tag[length] = 0;
	memcpy(self.log->shared->tag, self.log->tag, length + 1);
	return true;
}

static void empty(struct log *log)
{
	if (log->epoch != output_epoch()) {
		log->epoch = output_epoch();
		struct ring_log *in_ring = ring_add_log();
		log->shared = in_ring ? in_ring : &log->spare;
	}
	struct ring_log *shared = log->shared;
	log->drained = log->summed = log->closed_at = 0;
	POKE(log->count, 0);
	POKE(shared->count, 0);
	atomic_signal_fence(memory_order_seq_cst);
	POKE(shared->drained, shared->sent = 0);
	shared->thread = log->thread;
	shared->time = log->time = clock_now();
	(void)stpcpy(shared->tag, log->tag);
}

bool log_prepare(void)
{
	if (log_is_ready())
		return true;
	if (!self.log && !adopt())
		return false;
	log_sum();
	TAKE_TURN();
	drain(self.log);
	self.ticker = &provider_ticks()->count;
	self.tick = ticker_watch();
	empty(self.log);
	return true;
}

void log_retire(void)
{
	log_sum();
	TAKE_TURN();
	if (self.log) {
		drain(self.log);
		retry(self.log, (struct deadline){DUE_ALL, NULL});
		headers_note_finished(&self.log->newest);
	}
	log_interrupt();
	self.log = NULL;
}

void log_forked(void)
{
	if (self.log) {
		self.log->summed = self.log->count;
		self.log->thread = (uint32_t)gettid();
	}
	log_interrupt();
	log_open();
	FOR_EACH_LOG (log) {
		log->shared = &log->spare;
		log->drained = log->count;
		log->waiting.count = 0;
		log->newest.is_set = false;
	}
}
