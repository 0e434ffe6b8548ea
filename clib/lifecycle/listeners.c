#include "listeners.h"

#include "base/lock.h"
#include "base/settings.h"
#include "calls/calls.h"
#include "checks/backlog.h"
#include "checks/disabled.h"
#include "checks/false_pointers.h"
#include "checks/hidden_pointers.h"
#include "checks/lock_waits.h"
#include "checks/root_meter.h"
#include "checks/sparse_blocks.h"
#include "fork.h"
#include "guard.h"
#include "libgc/batches.h"
#include "libgc/own_process.h"
#include "objects/collection.h"
#include "objects/drain.h"
#include "snapshots/copy.h"
#include "snapshots/snapshot.h"
#include "stacks/last_stack.h"
#include "stacks/lines.h"

/* If a later destructor allocates, the thread joins the list again and this runs once more. */
static void thread_ends(__attribute__((unused)) void *thread)
{
	fork_notice();
	calls_thread_ends();
	HOLD(LOCK_RECORDS);
	drain_and_retire();
	last_stack_thread_ends();
	lines_thread_ends();
	batches_thread_ends();
	threads_leave();
}

static void after_event(GC_EventType event)
{
	if (event == GC_EVENT_START && !copy_is_this_process())
		disabled_note_collection();
	lock_waits_note_collection();
	/* The meter replaces libgc's callback after a snapshot does, and restores it before. */
	if (event != GC_EVENT_MARK_START)
		root_meter_remove_callback();
	snapshot_observe(event);
	if (event == GC_EVENT_MARK_END)
		batches_mark();
	root_meter_observe(event);
	guard_observe(event);
	if (event == GC_EVENT_RECLAIM_START && !collection_is_hidden())
		backlog_find(false);
}

static void marks_are_final(const struct collection *collection)
{
	sparse_blocks_report(collection);
	false_pointers_report(collection);
	backlog_note_survivors();
	if (settings.finds_hidden_pointers)
		hidden_pointers_find(collection);
}

static void collection_ended(const struct collection *collection)
{
	own_process_objects_died();
	calls_collection_ended(collection);
}

void listeners_register(void)
{
	pthread_key_t key;
	if (pthread_key_create(&key, thread_ends) == 0)
		threads_set_key(key);
	collection_listen(&(struct collection_listener){fork_notice, after_event, marks_are_final,
	                                                collection_ended});
}
