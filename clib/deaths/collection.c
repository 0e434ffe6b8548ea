#include "collection.h"

#include "finalizer.h"
#include "guard.h"
#include "heap/capture.h"
#include "ledger.h"
#include "libgc.h"
#include "lock.h"
#include "recording.h"

void (*_Atomic collection_listener)(const struct collection *);

static bool hooked;
static THREAD_LOCAL bool harmless;
static int program_disabled; /* libgc's count, before the census */
static _Atomic GC_on_collection_event_proc program_hook;

/* libgc's lock guards these. */
static struct collection current, unseen;
static uint64_t stopped_at, snapshot_time;
static GC_word seen_number;
static bool missed;
static void (*unseen_marked)(void);

/* While no objects are tracked, the ledger is empty and the output is closed. */
static void check_marks(struct collection *collection)
{
	HOLD(LOCK_RECORDS);
	log_drain_all();
	output_collection(collection);
	ledger_sweep_unmarked(collection->heap_size, output_died);
}

static void mark_all(void)
{
	HOLD(LOCK_RECORDS);
	log_drain_all();
	size_t count;
	const uintptr_t *entries = ledger_entries(&count);
	for (size_t i = 0; i < count; i++)
		if (entries[i] && !(entries[i] & LEDGER_MOVING))
			libgc.GC_set_mark_bit(ledger_address(entries[i]));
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
	if (unseen_marked) {
		unseen = current;
	} else if (!harmless) {
		check_marks(&current);
		void (*listener)(const struct collection *) = collection_listener;
		if (listener)
			listener(&current);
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
		if (unseen_marked)
			unseen_marked();
		else if (harmless)
			mark_all();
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
	snapshot_time += capture_observe(event);
	if (unseen_marked)
		guard_observe(event);
	else if (chained && !harmless)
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

static int never_stop(void)
{
	return 0;
}

static void *set_unseen(void *marked)
{
	unseen_marked = *(void (**)(void))marked;
	return NULL;
}

/* libgc's count goes below zero if a cancelled thread registers again, in a key's destructor. */
static int enable_fully(void)
{
	enum { DEEPEST = 10000 };
	int disabled = 0;
	for (; libgc.GC_is_disabled() && disabled < DEEPEST; disabled++)
		libgc.GC_enable();
	for (; libgc.GC_is_disabled() && disabled > -DEEPEST; disabled--)
		libgc.GC_disable();
	return disabled;
}

static void collect(void *collected)
{
	program_disabled = enable_fully();
	/* With a stop function libgc first finishes sweeping, so the heap is sound if we give up.
	 */
	*(bool *)collected = libgc.GC_try_to_collect(never_stop);
	libgc.GC_disable(); /* no later collection may act on the marks that we left */
}

bool collection_run_unseen(void (*marked)(void), struct collection *result)
{
	bool collected = false;
	libgc.GC_call_with_alloc_lock(set_unseen, &marked);
	collected = guard_run(collect, &collected) && collected;
	*result = unseen;
	return collected;
}

const char *collection_obstacle_to_harmless(void)
{
	if (recording.late || settings.sample)
		return "the program is not allocating, and gclife does not know all its objects; "
		       "make it do some work, and ask again";
	if (finalizer_has_disclaimers() || libgc.GC_should_invoke_finalizers())
		return "the program is not allocating, and a collection would run its finalizers; "
		       "make it do some work, and ask again";
	return NULL;
}

void collection_run_harmless(void *unused)
{
	(void)unused;
	GC_start_callback_proc start_callback = libgc.GC_get_start_callback();
	libgc.GC_set_start_callback(NULL);
	harmless = true;
	libgc.GC_try_to_collect(never_stop);
	harmless = false;
	libgc.GC_set_start_callback(start_callback);
}

void collection_resume(void)
{
	if (!unseen_marked)
		return;
	libgc.GC_call_with_alloc_lock(set_unseen, &(void (*)(void)){NULL});
	for (int count = 1; count < program_disabled; count++)
		libgc.GC_disable();
	for (int count = 1; count > program_disabled; count--)
		libgc.GC_enable();
}

HOOK(void, GC_set_on_collection_event, (GC_on_collection_event_proc hook))
{
	runtime_start();
	HOLD(LOCK_CONTROL);
	if (hooked)
		program_hook = hook;
	else
		libgc.GC_set_on_collection_event(hook);
}

HOOK(GC_on_collection_event_proc, GC_get_on_collection_event, (void))
{
	runtime_start();
	HOLD(LOCK_CONTROL);
	return hooked ? program_hook : libgc.GC_get_on_collection_event();
}
