/*
 * Abandons the last collection if it crashes or hangs. By the time it exits, a program may have
 * freed memory that it registered as roots, or may have a thread that cannot be stopped. Without
 * gclife no collection would run then, so neither fault may change how the program ends.
 */
#ifndef GCLIFE_GUARD_H
#define GCLIFE_GUARD_H

#include "format/wire.h"
#include "libgc/libgc.h"

/* Calls `collect`. Returns 0, or the reason why its collection was abandoned. */
enum wire_obstacle guard_run(void (*collect)(void *), void *data);
/*
 * Calls a function of the program's that waits for a spin lock, and abandons the call after a tenth
 * of a second. The limit is needed because a signal may have interrupted this same thread while it
 * held that lock. Use this only within guard_run().
 */
void guard_call_briefly(void (*function)(void));
/* Call this for each of libgc's collection events. It closes the logs once the world is stopped. */
void guard_observe(GC_EventType event);
/*
 * Stopping the world interrupts sleep() and poll() in other threads. To hide that from the program,
 * those threads stay in the signal handler until the process is gone, for two seconds at most. This
 * function lets them go on at once.
 */
void guard_release_threads(void);

#endif
