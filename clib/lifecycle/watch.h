/*
 * Keeps up with what happens outside the process: a session daemon that starts, sessions that come
 * and go, and requests of `gclife ctl`.
 *
 * Allocations do that as they come. A process with LTTng in it, or with breakpoints, also has a
 * thread for it, which flushes pending records ten times a second. None of this may be called with
 * a lock.
 */
#ifndef GCLIFE_WATCH_H
#define GCLIFE_WATCH_H

#include "recording.h"
#include "signals.h"

/* Returns true if the thread runs. */
bool watch_start_thread(void);
/* The child of a fork gets a thread of its own if its parent had one. */
void watch_forked(void);
/* Loads LTTng if a session daemon has appeared, and if this thread may do so here. */
void watch_find_daemon(void);
/* Does that and catches up with the sessions. Returns true if objects are tracked. */
bool watch_update(void);

/* Call it after anything that may have opened the output, so that a fatal signal loses nothing. */
static inline void watch_signals(void)
{
	if (output_is_open())
		signals_stand_in();
}

#endif
