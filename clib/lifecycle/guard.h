/*
 * A way out of the last collection if it goes wrong. By exit, a program may have freed memory that
 * it gave libgc as roots, or may have a thread that cannot be stopped; without us it would never
 * find out.
 */
#ifndef GCLIFE_GUARD_H
#define GCLIFE_GUARD_H

#include "format/wire.h"
#include "libgc/libgc.h"

/* Gives 0, or why the collection that `collect` runs was abandoned: it crashed, or it hung. */
enum wire_obstacle guard_run(void (*collect)(void *), void *data);
/*
 * Calls a function of the program's that waits for a spin lock, and abandons the call after a tenth
 * of a second: a signal may have interrupted this very thread while it held that lock.
 */
void guard_call_briefly(void (*function)(void));
/* Give it each event of that collection. It closes the logs once the world has stopped. */
void guard_observe(GC_EventType event);
/*
 * Stopping the world cuts other threads' sleep() and poll() short. So that they do not find out,
 * they stay in libgc's handler until the process is gone: for two seconds at most, or until this.
 */
void guard_release_threads(void);

#endif
