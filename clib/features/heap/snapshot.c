#include "snapshot.h"

#include "base/process.h"
#include "capture.h"
#include "growth.h"
#include "snapshot_request.h"
#include "trace/output.h"
#include "trace/ring_writer.h"

#include <errno.h>

static _Atomic uint32_t own_state;

static enum snapshot_state obstacle_here(void)
{
	if (libgc.GC_thread_is_registered && !libgc.GC_thread_is_registered())
		return SNAPSHOT_UNREGISTERED;
	return libgc.GC_is_disabled() ? SNAPSHOT_DISABLED : SNAPSHOT_NONE;
}

static void collect(__attribute__((unused)) void *unused)
{
	libgc.GC_gcollect();
}

bool snapshot_take(void)
{
	if (!libgc.GC_is_init_called() || obstacle_here())
		return false;
	const int error = errno;
	const enum activity outer = activity_enter_libgc();
	const bool written = capture_during(collect, NULL, MOMENT_RUNNING);
	self.activity = outer;
	errno = error;
	return written;
}

/* capture.c decides whether it gives a snapshot, as for any other collection. */
static bool collect_for_growth(void)
{
	if (self.finalizing || !output_kinds() || !libgc_is_usable() || libgc.GC_is_disabled() ||
	    !growth_wants_collection() || obstacle_here() || !process_is_own() ||
	    !growth_claim_collection())
		return false;
	const int error = errno;
	const enum activity outer = activity_enter_libgc();
	self.forces = true;
	libgc.GC_gcollect();
	self.forces = false;
	self.activity = outer;
	errno = error;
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
	if (LIKELY(!snapshot_is_waiting(seen)) || self.finalizing || !process_is_own() ||
	    !libgc.GC_is_init_called())
		return false;
	const enum snapshot_state obstacle = obstacle_here();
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
