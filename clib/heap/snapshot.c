#include "snapshot.h"

#include "capture.h"
#include "idle.h"

#include "births/ticker.h"
#include "deaths/collection.h"
#include "recording.h"

#include <errno.h>
#include <unistd.h>

enum { STEP_NS = 10 * 1000 * 1000, STEPS_BEFORE_IDLE = 25, STEPS_IN_ALL = 300 };

_Atomic int snapshot_asked;
static const char *_Atomic obstacle; /* what stopped the last thread that tried */
static _Atomic enum { PENDING, FAILED, WRITTEN } outcome;

static const char not_recorded[] = "no session is recording the program's objects";
static const char not_collected[] = "libgc gave the collection up, or gclife could not follow it";

static const char *obstacle_here(void)
{
	if (libgc.GC_thread_is_registered && !libgc.GC_thread_is_registered())
		return "the thread that allocates is not registered with libgc";
	if (libgc.GC_is_disabled())
		return "the program has disabled the collector";
	return NULL;
}

static void collect(void *unused)
{
	(void)unused;
	libgc.GC_gcollect();
}

static bool take(void)
{
	const int error = errno;
	const enum activity outer = activity_enter_libgc();
	const bool written = capture_during(collect, NULL, MOMENT_RUNNING);
	self.activity = outer;
	errno = error;
	return written;
}

EXPORT int gclife_write_snapshot(void);
int gclife_write_snapshot(void)
{
	if (self.activity != IN_PROGRAM || self.collecting || !recording.has_libgc ||
	    !libgc.GC_is_init_called() || !recording_update() || obstacle_here())
		return 0;
	return take();
}

/* The child of a fork was not asked. */
static bool claim(void)
{
	return atomic_exchange(&snapshot_asked, 0) == getpid();
}

void snapshot_answer(void)
{
	const char *here = obstacle_here();
	if (here)
		obstacle = here;
	else if (!self.finalizing && claim())
		outcome = take() ? WRITTEN : FAILED;
}

/* In a signal handler. */
static void answer_while_idle(void)
{
	const char *here = obstacle_here();
	if (here || (here = collection_obstacle_to_harmless()))
		obstacle = here;
	else if (claim())
		outcome = capture_during(collection_run_harmless, NULL, MOMENT_RUNNING) ? WRITTEN
		                                                                        : FAILED;
}

static void wait_a_step(void)
{
	nanosleep(&(struct timespec){.tv_nsec = STEP_NS}, NULL);
}

const char *snapshot_request(void)
{
	const char *busy = NULL;
	if (!recording.has_libgc)
		return "the program does not use libgc 8.2 or later";
	if (!PEEK(recording.kinds) && recording_unwanted())
		return not_recorded;
	obstacle = NULL;
	outcome = PENDING;
	snapshot_asked = getpid();
	for (int step = 1; step <= STEPS_IN_ALL && snapshot_asked; step++) {
		atomic_fetch_add(&ticker_ticks, 1); /* the next allocation takes the slow way */
		wait_a_step();
		if (step >= STEPS_BEFORE_IDLE && snapshot_asked && !obstacle && recording.kinds)
			busy = idle_interrupt(answer_while_idle);
	}
	if (atomic_exchange(&snapshot_asked, 0))
		return obstacle ? obstacle
		       : busy   ? busy
		                : "the program has made no object since the recording began";
	while (outcome == PENDING)
		wait_a_step();
	return outcome == WRITTEN ? NULL : not_collected;
}
