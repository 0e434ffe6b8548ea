#include "snapshot.h"

#include "base/activity.h"
#include "base/process.h"
#include "base/settings.h"
#include "capture.h"
#include "growth.h"
#include "libgc/hazard.h"
#include "objects/collection.h"
#include "objects/finalizer.h"
#include "snapshot_request.h"
#include "trace/output.h"
#include "trace/ring_writer.h"

#include <errno.h>

static _Atomic uint32_t own_state;

static const enum snapshot_state obstacles[] = {
        [HAZARD_UNPREPARED_FORK] = SNAPSHOT_UNPREPARED_FORK,
        [HAZARD_DISABLED] = SNAPSHOT_DISABLED,
        [HAZARD_UNREGISTERED] = SNAPSHOT_UNREGISTERED,
        [HAZARD_FOREIGN_STACK] = SNAPSHOT_FOREIGN_STACK,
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

void snapshot_force_collection(void)
{
	const int error = errno;
	const enum activity outer = activity_enter_libgc();
	collection_force(collect, NULL);
	activity_leave(outer);
	errno = error;
}

/*
 * Forces a collection if one is due. As for any other, capture.c decides whether to take a
 * snapshot.
 */
static bool collect_for_growth(void)
{
	if (finalizer_is_running() || !output_kinds() || !libgc_is_usable() ||
	    !growth_wants_collection() || !process_is_own() || hazard_of_unasked() ||
	    !growth_claim_collection())
		return false;
	snapshot_force_collection();
	return true;
}

_Atomic uint32_t *snapshot_state(void)
{
	struct ring_slot *slot = ring_slot();
	return slot ? &slot->snapshot : &own_state;
}

bool snapshot_if_asked(void)
{
	_Atomic uint32_t *state = snapshot_state();
	uint32_t seen = PEEK(*state);
	if (settings.heap && !snapshot_is_waiting(seen) && collect_for_growth())
		return true;
	if (LIKELY(!snapshot_is_waiting(seen)) || finalizer_is_running() || !process_is_own() ||
	    !libgc.GC_is_init_called())
		return false;
	const enum snapshot_state obstacle = obstacles[hazard_of_unasked()];
	if (!atomic_compare_exchange_strong(state, &seen, obstacle ? obstacle : SNAPSHOT_TAKING) ||
	    obstacle)
		return false;
	*state = snapshot_take() ? SNAPSHOT_WRITTEN : SNAPSHOT_FAILED;
	return true;
}

void snapshot_forked(void)
{
	own_state = SNAPSHOT_NONE;
}
