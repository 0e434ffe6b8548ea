#include "collection.h"

#include "base/lock.h"
#include "log.h"
#include "object_output.h"
#include "trace/output.h"

static bool hooked;
static _Atomic GC_on_collection_event_proc program_hook;

/* libgc's lock guards these. */
static struct collection current, hidden;
static uint64_t stopped_at, snapshot_time;
static GC_word seen_number;
static bool missed;
static void (*hidden_marked)(void);

/* While no objects are tracked, the ledger is empty and the output is closed. */
static void check_marks(const struct collection *collection)
{
	HOLD(LOCK_RECORDS);
	log_drain_all();
	output_collection(collection);
	ledger_sweep_unmarked(collection->heap_size, object_output_died);
	object_output_deaths();
}

static void finish(void)
{
	GC_word number = libgc.GC_get_gc_no();
	missed |= number != seen_number + 1;
	seen_number = number;
	current.duration = clock_now() - current.start;
	if (current.pause) { /* a snapshot's time is not the collector's */
		current.pause -= snapshot_time;
		current.duration -= snapshot_time;
	}
	snapshot_time = 0;
	current.heap_size = libgc.GC_get_heap_size();
	current.free_bytes = libgc.GC_get_free_bytes();
	if (hidden_marked) {
		hidden = current;
	} else {
		check_marks(&current);
		upcalls.collection_ended(&current);
	}
	current = (struct collection){0};
}

/* Between the two events around the pause the world is stopped: take no lock there. */
static void observe(GC_EventType event)
{
	switch (event) {
	case GC_EVENT_START:
		self.collecting = true;
		break;
	case GC_EVENT_PRE_STOP_WORLD:
		self.collecting = true;
		stopped_at = clock_now();
		if (!current.start) /* an incremental collection may stop the world several times */
			current.start = stopped_at;
		break;
	case GC_EVENT_POST_START_WORLD:
		current.pause += clock_now() - stopped_at;
		self.collecting = false;
		break;
	case GC_EVENT_RECLAIM_START:
		self.collecting = true;
		if (!current.start) /* a libgc without threads has no world to stop */
			current.start = clock_now();
		if (hidden_marked)
			hidden_marked();
		break;
	case GC_EVENT_RECLAIM_END:
		finish();
		self.collecting = false;
		break;
	default:
		break;
	}
}

static void on_event(GC_EventType event)
{
	GC_on_collection_event_proc chained = PEEK(program_hook);
	observe(event);
	const uint64_t since = event == GC_EVENT_MARK_END ? clock_now() : 0;
	upcalls.collection_step((int)event);
	if (since)
		snapshot_time += clock_now() - since;
	if (chained && !hidden_marked)
		chained(event);
}

static void *begin_counting(void *unused)
{
	seen_number = libgc.GC_get_gc_no();
	missed = false;
	return unused;
}

void collection_hook(void)
{
	if (hooked)
		return;
	program_hook = libgc.GC_get_on_collection_event();
	libgc.GC_set_on_collection_event(on_event);
	libgc.GC_call_with_alloc_lock(begin_counting, NULL);
	hooked = true;
}

void collection_unhook(void)
{
	if (hooked && libgc.GC_get_on_collection_event() == on_event)
		libgc.GC_set_on_collection_event(program_hook);
	hooked = false;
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

struct collection collection_last_hidden(void)
{
	return hidden;
}

void collection_set_program_hook(GC_on_collection_event_proc hook)
{
	HOLD(LOCK_CONTROL);
	if (hooked)
		program_hook = hook;
	else
		libgc.GC_set_on_collection_event(hook);
}

GC_on_collection_event_proc collection_program_hook(void)
{
	HOLD(LOCK_CONTROL);
	return hooked ? program_hook : libgc.GC_get_on_collection_event();
}
