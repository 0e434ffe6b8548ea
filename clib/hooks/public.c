/* The functions of the installed headers that have to start something. */
#include "base/lock.h"
#include "calls/breakpoint.h"
#include "calls/calls.h"
#include "calls/tracers.h"
#include "libgc/libgc.h"
#include "lifecycle/recording.h"
#include "lifecycle/start.h"
#include "snapshots/snapshot.h"

EXPORT void gclife_load(const struct gclife_unit *unit);
EXPORT void gclife_unload(const struct gclife_unit *unit);
EXPORT int gclife_write_snapshot(void);

void gclife_load(const struct gclife_unit *unit)
{
	runtime_start_breakpoints();
	recording_watch_collections();
	HOLD(LOCK_RECORDS);
	breakpoint_load(unit);
}

void gclife_unload(const struct gclife_unit *unit)
{
	if (self.activity == IN_RUNTIME) /* a signal handler is exiting */
		return;
	HOLD(LOCK_RECORDS);
	breakpoint_unload(unit);
}

long gclife_add_tracer(const struct gclife_tracer *tracer)
{
	if (!tracer || tracer->struct_size < offsetof(struct gclife_tracer, call))
		return GCLIFE_MALFORMED;
	if (!calls_may_begin())
		return GCLIFE_BUSY;
	recording_watch_collections();
	HOLD(LOCK_RECORDS);
	return tracers_add(tracer);
}

int gclife_write_snapshot(void)
{
	return self.activity == IN_PROGRAM && !self.collecting && libgc_is_usable() &&
	       recording_update() && snapshot_take();
}
