#include "snapshot.h"

#include "base/activity.h"
#include "base/lock.h"
#include "base/process.h"
#include "base/settings.h"
#include "capture.h"
#include "growth.h"
#include "in_copy.h"
#include "libgc/hazard.h"
#include "objects/collection.h"
#include "snapshot_request.h"
#include "trace/output.h"
#include "trace/ring_writer.h"

#include <errno.h>
#include <stdio.h>

static _Atomic uint32_t own_state;

static const enum snapshot_state obstacles[] = {
        [HAZARD_UNPREPARED_FORK] = SNAPSHOT_UNPREPARED_FORK,
        [HAZARD_UNREGISTERED] = SNAPSHOT_UNREGISTERED,
        [HAZARD_FOREIGN_STACK] = SNAPSHOT_FOREIGN_STACK,
};

static const char *const hazard_reasons[] = {
        [HAZARD_UNPREPARED_FORK] = "it was forked, and libgc was not told of that",
        [HAZARD_UNREGISTERED] = "it allocated in a thread that is not registered with libgc",
        [HAZARD_FOREIGN_STACK] = "it allocated on a stack that libgc does not know",
};

static void collect(__attribute__((unused)) void *unused)
{
	libgc.GC_gcollect();
}

bool snapshot_take(void)
{
	if (!libgc.GC_is_init_called() || hazard_here())
		return false;
	const int error = errno;
	const enum activity outer = activity_enter_libgc();
	const bool written = capture_during(collect, NULL, MOMENT_RUNNING);
	activity_leave(outer);
	errno = error;
	return written;
}

/* Writes a note, unless the last one of this output gave the same reason. */
static void note_miss(const char *reason)
{
	static char text[400]; /* static, because a fiber's stack may be small */
	static const char *last_reason;
	static uint32_t last_epoch;
	HOLD(LOCK_RECORDS);
	if (reason == last_reason && output_epoch() == last_epoch)
		return;
	last_reason = reason;
	last_epoch = output_epoch();
	(void)snprintf(text, sizeof text,
	               "The largest snapshot of %.64s may be far below its peak. gclife could not "
	               "take snapshots between its collections, because %s.",
	               program_invocation_short_name, reason);
	output_write(&RECORD(note, .text = text));
}

/* If this thread cannot mark here, another thread or a later allocation gets the chance first. */
static void measure_growth(void)
{
	const enum hazard hazard = hazard_of_marking();
	if ((hazard && !growth_is_overdue()) || !growth_claim_measurement())
		return;
	const char *reason = hazard ? hazard_reasons[hazard] : in_copy_snapshot(true);
	if (reason)
		note_miss(reason);
}

/* If no copy can be made, the request waits for one of the program's own collections. */
static void serve_request(_Atomic uint32_t *state, uint32_t seen)
{
	const enum snapshot_state obstacle = obstacles[hazard_of_marking()];
	if (!atomic_compare_exchange_strong(state, &seen, obstacle ? obstacle : SNAPSHOT_TAKING) ||
	    obstacle)
		return;
	if (!output_kinds()) {
		*state = SNAPSHOT_FAILED;
	} else if (!in_copy_snapshot(false)) {
		*state = SNAPSHOT_WRITTEN;
	} else {
		capture_prepare();
		*state = SNAPSHOT_NO_COPY;
	}
}

_Atomic uint32_t *snapshot_state(void)
{
	struct ring_slot *slot = ring_slot();
	return slot ? &slot->snapshot : &own_state;
}

static bool follows_growth(void)
{
	return settings.heap && output_kinds() && libgc_is_usable();
}

static bool may_make_copy(void)
{
	return process_is_own() && libgc.GC_is_init_called() && !lock_is_held() &&
	       !activity_is_collecting();
}

void snapshot_if_asked(void)
{
	_Atomic uint32_t *state = snapshot_state();
	const uint32_t seen = PEEK(*state);
	if (snapshot_is_waiting(seen) && seen != SNAPSHOT_NO_COPY && may_make_copy())
		serve_request(state, seen);
}

void snapshot_if_due(void)
{
	snapshot_if_asked();
	if (follows_growth() && growth_wants_measurement() && may_make_copy())
		measure_growth();
}

static enum capture_reason reason_for_snapshot(void)
{
	if (collection_is_hidden())
		return CAPTURE_NOTHING;
	if (PEEK(*snapshot_state()) == SNAPSHOT_NO_COPY)
		return CAPTURE_FOR_REQUEST;
	return follows_growth() && growth_may_be_due() ? CAPTURE_FOR_GROWTH : CAPTURE_NOTHING;
}

void snapshot_observe(GC_EventType event)
{
	if (event == GC_EVENT_START)
		capture_order(reason_for_snapshot());
	if (capture_observe(event))
		atomic_compare_exchange_strong(snapshot_state(), &(uint32_t){SNAPSHOT_NO_COPY},
		                               SNAPSHOT_WRITTEN);
}

void snapshot_forked(void)
{
	own_state = SNAPSHOT_NONE;
}
