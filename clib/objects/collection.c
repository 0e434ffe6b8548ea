#include "collection.h"

#include "base/activity.h"
#include "base/lock.h"
#include "black_listed.h"
#include "drain.h"
#include "finalizer.h"
#include "headers.h"
#include "libgc/roots.h"
#include "libgc/state.h"
#include "object_output.h"
#include "site.h"
#include "trace/output.h"
#include "warning.h"

static THREAD_LOCAL bool is_forced;
static struct collection_listener listener;
static void on_event(GC_EventType event);
static struct shared_hook hook = SHARED_HOOK(on_collection_event, on_event);
static bool hooked;

/* libgc's lock guards these. */
static struct collection current, hidden;
static uint64_t snapshot_time;
static uint64_t first_unswept_id; /* objects with lower ids survived the last mark check */
static GC_word seen_number;
static bool missed, has_threads, was_announced, has_marked;
static void (*hidden_marked)(void);

/*
 * Runs the mark check. While no objects are tracked, the ledger is empty and has nothing to report.
 */
static void check_marks(struct collection *collection)
{
	HOLD(LOCK_RECORDS);
	drain_all_logs();
	collection->state.black_listed_bytes = black_listed_bytes(collection->state.atomic_bytes);
	output_collection(collection);
	listener.marks_are_final(collection);
	ledger_sweep_unmarked(collection->heap_size, object_output_died);
	object_output_deaths();
	first_unswept_id = ledger_next_id();
	if (!finalizer_in_use())
		output_sweep_end();
}

/* Reads types from the objects' headers, before libgc reclaims and overwrites the dead objects. */
static void read_types(void)
{
	HOLD(LOCK_RECORDS);
	if (!site_any_has_many_types() && !site_any_has_headers())
		return;
	drain_due((struct deadline){DUE_UNMARKED, NULL});
	headers_read_again();
}

static void finish(void)
{
	enum { FREQUENT_COLLECTIONS = 64 }; /* the notes cost as much as marking a small heap */
	GC_word number = libgc.GC_get_gc_no();
	missed |= number != seen_number + 1;
	seen_number = number;
	current.duration = clock_now() - current.start - snapshot_time;
	current.heap_size = libgc.GC_get_heap_size();
	current.free_bytes = libgc.GC_get_free_bytes();
	state_read_after(&current.state);
	if (number < FREQUENT_COLLECTIONS || number % FREQUENT_COLLECTIONS == 0)
		roots_note_plain_addresses();
	if (hidden_marked) {
		hidden = current;
	} else {
		check_marks(&current);
		listener.ended(&current);
	}
	current = (struct collection){0};
	was_announced = false;
}

/*
 * Returns true if the collection that is starting is a full one. In incremental mode, libgc sends
 * no GC_EVENT_START for a full collection that it begins itself. But only a full collection clears
 * the marks, so this function tests the mark of an object that survived the last collection.
 */
static bool marks_were_cleared(void)
{
	HOLD(LOCK_RECORDS);
	for (uintptr_t *entry = ledger_first_from(0); entry && ledger_id(entry) < first_unswept_id;
	     entry = ledger_next(entry)) {
		void *survivor = ledger_address(*entry);
		if (survivor && !(*entry & LEDGER_MOVING) &&
		    libgc.GC_get_kind_and_size(survivor, NULL) <= GC_I_NORMAL)
			return !libgc.GC_is_marked(survivor);
	}
	return was_announced;
}

/*
 * Starts timing a pause. An incremental collection resumes where it was interrupted, so its pauses
 * add up. Any other collection starts afresh.
 */
static void begin_stop(void)
{
	const bool is_incremental = libgc.GC_is_incremental_mode(),
	           is_full = !is_incremental || marks_were_cleared();
	if (hidden_marked)
		finalizer_empty_queue();
	const uint64_t now = clock_now();
	if (!current.start || !is_incremental)
		current = (struct collection){.start = now, .is_partial = true};
	current.is_partial &= !is_full;
	current.last_stop = now;
	state_read_before(&current.state);
	current.state.thread = log_thread();
	current.state.flags = is_forced || hidden_marked     ? WIRE_COLLECTOR_FORCED
	                      : activity_now() == IN_PROGRAM ? WIRE_COLLECTOR_ASKED
	                                                     : 0;
	snapshot_time = 0;
	has_marked = false;
	/* Make threads read the clock again, so that later births get later times. */
	provider_ticks()->count++;
}

/* Ends a pause. Time that was spent on a snapshot is gclife's, and is not counted. */
static void end_stop(void)
{
	current.last_pause = clock_now() - current.last_stop - snapshot_time;
	current.pause += current.last_pause;
	if (has_marked || hidden_marked)
		return;
	HOLD(LOCK_RECORDS);
	output_pause(current.last_stop, current.last_pause);
}

/*
 * The world is stopped between GC_EVENT_PRE_STOP_WORLD and GC_EVENT_POST_START_WORLD. Take no lock
 * in between, because a stopped thread may hold it. A libgc without thread support sends neither
 * event, and its pause is the time that it spends marking.
 */
static void observe(GC_EventType event)
{
	switch (event) {
	case GC_EVENT_START:
		activity_begin_collection();
		was_announced = true;
		break;
	case GC_EVENT_PRE_STOP_WORLD:
		activity_begin_collection();
		has_threads = true;
		begin_stop();
		break;
	case GC_EVENT_MARK_START:
		activity_begin_collection();
		if (!has_threads)
			begin_stop();
		break;
	case GC_EVENT_MARK_END:
		has_marked = true;
		if (!has_threads)
			end_stop();
		break;
	case GC_EVENT_POST_START_WORLD:
		end_stop();
		activity_end_collection();
		break;
	case GC_EVENT_RECLAIM_START:
		activity_begin_collection();
		if (hidden_marked)
			hidden_marked();
		else
			read_types();
		break;
	case GC_EVENT_RECLAIM_END:
		finish();
		activity_end_collection();
		break;
	default:
		break;
	}
}

static void on_event(GC_EventType event)
{
	GC_on_collection_event_proc chained = (GC_on_collection_event_proc)PEEK(hook.program);
	listener.before_event();
	observe(event);
	const uint64_t since = event == GC_EVENT_MARK_END ? clock_now() : 0;
	listener.after_event(event);
	if (since)
		snapshot_time += clock_now() - since;
	if (chained && !hidden_marked)
		chained(event);
}

static void *begin_counting(void *unused)
{
	seen_number = libgc.GC_get_gc_no();
	missed = false;
	roots_take_size();
	roots_note_plain_addresses();
	return unused;
}

void collection_hook(void)
{
	if (hooked)
		return;
	shared_hook_install(&hook);
	shared_hook_install(warning_shared_hook());
	libgc.GC_call_with_alloc_lock(begin_counting, NULL);
	hooked = true;
}

void collection_unhook(void)
{
	shared_hook_remove(&hook);
	hooked = false;
}

void collection_force(void (*collect)(void *data), void *data)
{
	is_forced = true;
	collect(data);
	is_forced = false;
}

bool collection_missed_any(void)
{
	return missed || libgc.GC_get_on_collection_event() != on_event;
}

static void *set_hidden(void *marked)
{
	hidden_marked = *(void (**)(void))marked;
	return NULL;
}

void collection_hide(void (*marked)(void))
{
	libgc.GC_call_with_alloc_lock(set_hidden, &marked);
}

bool collection_is_hidden(void)
{
	return hidden_marked;
}

struct collection collection_last_hidden(void)
{
	return hidden;
}

void collection_before_callback(void)
{
	listener.before_event();
}

struct shared_hook *collection_shared_hook(void)
{
	return &hook;
}

void collection_listen(const struct collection_listener *given)
{
	listener = *given;
}
