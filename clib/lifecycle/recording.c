#include "recording.h"

#include "base/activity.h"
#include "base/lock.h"
#include "base/process.h"
#include "base/settings.h"
#include "calls/calls.h"
#include "checks/disabled.h"
#include "checks/lock_waits.h"
#include "libgc/roots.h"
#include "objects/collection.h"
#include "objects/drain.h"
#include "objects/finalizer.h"
#include "objects/headers.h"
#include "objects/heap_growth.h"
#include "objects/ledger.h"
#include "objects/tracking.h"
#include "objects/view.h"
#include "snapshots/capture.h"
#include "stacks/callers.h"
#include "trace/attached_question.h"
#include "trace/ring_writer.h"
#include "trace/ticker.h"

/* True if the output has been closed while objects may still be tracked. */
static _Atomic bool interrupted;
static _Atomic bool watches_collections;

static unsigned wanted_kinds(void)
{
	return libgc_is_usable() ? sessions_kinds() : 0;
}

static enum path path_for(unsigned kinds)
{
	if (!libgc.alone)
		return PATH_GENERAL;
	if (!kinds)
		return PATH_IDLE;
	if (settings.collect_every || settings.finds_hidden_pointers)
		return PATH_GENERAL;
	if (settings.sample)
		return PATH_SAMPLED;
	if (kinds != KIND_PACKED || sessions_want_finalizers(kinds))
		return PATH_GENERAL;
	return settings.stacks ? PATH_STACKS : PATH_PACKED;
}

void recording_watch_collections(void)
{
	if (!libgc_is_usable() || activity_now() != IN_PROGRAM || PEEK(watches_collections))
		return;
	HOLD(LOCK_CONTROL);
	watches_collections = true;
	collection_hook();
}

void recording_mark_end(uint32_t flags)
{
	drain_everything();
	headers_read_again();
	FOR_EACH_THREAD (thread)
		if (thread->id && thread->log && !(flags & WIRE_END_WITHDRAWN))
			log_write_name(thread->log);
	if (!(flags & WIRE_END_WITHDRAWN))
		calls_finish();
	disabled_write();
	lock_waits_write(true);
	output_end(flags | tracking_causes_of_loss(), tracking_lost());
}

/*
 * Closes the output. An end is written only for a session that asks to detach, since one that has
 * simply stopped takes no more events. It needs the records lock.
 */
static void leave_output(void)
{
	if (output_is_open() && provider_asks_to_detach())
		recording_mark_end(WIRE_END_DETACHED);
	output_abandon();
}

/* stop(), start() and resume() need the control lock. */

static void stop(void)
{
	finalizer_stop();
	{
		HOLD(LOCK_RECORDS);
		if (!interrupted)
			leave_output();
		tracking_set_kinds(0);
		sessions_note_untracked();
		ledger_reset(false);
	}
	if (!watches_collections)
		collection_unhook();
}

static void start(unsigned kinds)
{
	if (!roots_exclude_own_memory()) {
		sessions_note_miss(WIRE_RECORDING_NO_MAPPING);
		recording_give_up();
		return;
	}
	{
		HOLD(LOCK_RECORDS);
		log_discard_all();
		ledger_reset(kinds & KIND_PLAIN || settings.heap_has_sites ||
		             settings.finds_hidden_pointers);
		view_publish();
		if (!ring_connect()) { /* whether anyone answers may differ for each recording */
			attached_question_connect();
			callers_forget_all();
		}
		if (!sessions_open(kinds))
			return;
	}
	collection_hook();
	if (libgc_is_usable())
		shared_hook_install(heap_growth_shared_hook());
	if (settings.heap && libgc_is_usable())
		capture_prepare();
	if (sessions_want_finalizers(kinds))
		finalizer_start();
	tracking_set_kinds(kinds);
}

/* The child of a fork keeps the ledger, because it has inherited the runtime's finalizers too. */
static bool resume(unsigned kinds)
{
	HOLD(LOCK_RECORDS);
	return sessions_lineage() && !sessions_joined_late() && kinds == tracking_kinds() &&
	       sessions_open(kinds);
}

static void switch_to(unsigned kinds)
{
	wiped_on_fork.path = PATH_GENERAL;
	if (tracking_kinds() && !(interrupted && resume(kinds)))
		stop();
	if (kinds && !tracking_kinds())
		start(kinds);
	if (!tracking_kinds())
		sessions_note_untracked();
	interrupted = false;
	wiped_on_fork.path = path_for(tracking_kinds());
}

static bool is_settled(unsigned kinds)
{
	return kinds == tracking_kinds() && !PEEK(interrupted) && !output_opened_too_early() &&
	       (kinds || sessions_joined_late());
}

/* Returns true if objects are tracked afterwards. */
static bool settle(void)
{
	HOLD(LOCK_CONTROL);
	const unsigned kinds = wanted_kinds();
	if (!is_settled(kinds))
		switch_to(kinds);
	return tracking_kinds() != 0;
}

bool recording_update(void)
{
	if (libgc.version && !libgc_is_usable() && !output_is_open()) {
		HOLD(LOCK_RECORDS);
		/* Open the output anyway, so that the trace says why it has no objects. */
		sessions_open_for_calls();
	}
	const unsigned kinds = wanted_kinds();
	/*
	 * The hooks may be unable to read the coarse clock themselves. Refusing here keeps them
	 * from looking for a session daemon again before its next tick.
	 */
	if (provider_awaits_daemon() && !provider_is_unwanted())
		sessions_refuse_for_this_tick();
	if (is_settled(kinds))
		return kinds != 0;
	if (sessions_have_refused())
		return false;
	if (!settle())
		return false;
	ticker_start();
	return true;
}

/*
 * Closes the output, and leaves the next allocation to decide how to go on. It needs the records
 * lock.
 */
static void interrupt(void)
{
	output_abandon();
	interrupted = true;
	wiped_on_fork.path = PATH_GENERAL;
}

void recording_flush(void)
{
	HOLD(LOCK_RECORDS);
	if (!output_is_open())
		return;
	if (!sessions_may_be_written() || sessions_kinds() != output_kinds() ||
	    output_opened_too_early() ||
	    !(output_kinds() || *provider_switch(RECORD_PROCESS_START))) {
		sessions_note_untracked();
		leave_output();
		interrupt();
		return;
	}
	drain_all_logs();
	output_flush();
	calls_flush();
}

void recording_finish(uint32_t flags)
{
	HOLD(LOCK_RECORDS);
	recording_mark_end(flags);
	output_abandon();
	ring_close();
	sessions_leave_for_good();
	log_open();
}

void recording_give_up(void)
{
	sessions_leave_for_good();
	wiped_on_fork.path = PATH_GENERAL;
}

void recording_note_bypass(void)
{
	struct ring_head *head = ring_connect();
	if (head)
		head->was_bypassed = true;
	else
		recording_give_up();
}

void recording_forked(enum lineage how)
{
	sessions_forked(how);
	log_forked();
	ring_forget();
	ticker_forget();
	interrupt();
	calls_forked();
}
