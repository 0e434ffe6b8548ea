/*
 * Takes heap snapshots of a running program: when the program asks for one, when `gclife ctl` does,
 * and with --heap as the heap grows. Only the first of these makes the program collect.
 */
#ifndef GCLIFE_SNAPSHOT_H
#define GCLIFE_SNAPSHOT_H

#include "libgc/libgc.h"

/* Runs a full collection and takes a snapshot in it. Returns false if no snapshot was written. */
bool snapshot_take(void);
/*
 * Returns the word through which other threads and processes request a snapshot. It holds an enum
 * snapshot_state. Under `gclife record` it lies in the ring.
 */
_Atomic uint32_t *snapshot_state(void);
/*
 * Serves a waiting request, in a copy of the process. Call this only where libgc could have
 * collected, since the program's roots are then in order.
 */
void snapshot_if_asked(void);
/* Does the same, and also measures the heap in a copy if growth.h calls for that. */
void snapshot_if_due(void);
/* Call this for every event of every collection, so that those can take snapshots too. */
void snapshot_observe(GC_EventType event);
/*
 * Call this in the child of a fork, which must not inherit a request that was made of its parent.
 */
void snapshot_forked(void);

#endif
