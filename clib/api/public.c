/* The public functions that register a file's functions, add a tracer, or take a snapshot. */
#include "base/activity.h"
#include "base/lock.h"
#include "calls/breakpoint.h"
#include "calls/tracers.h"
#include "libgc/libgc.h"
#include "lifecycle/fork.h"
#include "lifecycle/start.h"
#include "lifecycle/watch.h"
#include "snapshots/snapshot.h"

EXPORT void gclife_load(const struct gclife_unit *unit);
EXPORT void gclife_unload(const struct gclife_unit *unit);
EXPORT int gclife_write_snapshot(void);

void gclife_load(const struct gclife_unit *unit)
{
	runtime_start_breakpoints();
	recording_watch_collections();
	{
		HOLD(LOCK_RECORDS);
		breakpoint_load(unit);
	}
	watch_signals();
}

void gclife_unload(const struct gclife_unit *unit)
{
	/* A signal handler that interrupted the runtime is calling exit(), so take no lock. */
	if (activity_now() == IN_RUNTIME)
		return;
	fork_notice();
	HOLD(LOCK_RECORDS);
	breakpoint_unload(unit);
}

long gclife_add_tracer(const struct gclife_tracer *tracer)
{
	if (!tracer || tracer->struct_size < offsetof(struct gclife_tracer, call))
		return GCLIFE_MALFORMED;
	if (!runtime_enter_calls())
		return GCLIFE_BUSY;
	recording_watch_collections();
	HOLD(LOCK_RECORDS);
	return tracers_add(tracer);
}

int gclife_write_snapshot(void)
{
	fork_notice();
	return activity_is_plain() && libgc_is_usable() && watch_update() && snapshot_take();
}
