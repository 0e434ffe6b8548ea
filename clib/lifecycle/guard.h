/*
 * A way out of the last collection if it goes wrong. By exit, a program may have freed memory that
 * it gave libgc as roots, or may have a thread that cannot be stopped; without us it would never
 * find out.
 */
#ifndef GCLIFE_GUARD_H
#define GCLIFE_GUARD_H

#include "libgc/libgc.h"

/* False if the collection that `collect` runs crashed or hung, and was abandoned. */
bool guard_run(void (*collect)(void *), void *data);
/* Give it each event of that collection. It closes the logs once the world has stopped. */
void guard_observe(GC_EventType event);
/*
 * Stopping the world cuts other threads' sleep() and poll() short. So that they do not find out,
 * they stay in libgc's handler until the process is gone: for two seconds at most, or until this.
 */
void guard_release_threads(void);

#endif
