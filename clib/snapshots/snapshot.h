/*
 * Takes heap snapshots of a running program: when the program asks for one, when `gclife ctl` does,
 * and with --heap as the heap grows.
 */
#ifndef GCLIFE_SNAPSHOT_H
#define GCLIFE_SNAPSHOT_H

#include "base/runtime.h"

/* Runs a full collection and takes a snapshot in it. Returns false if no snapshot was written. */
bool snapshot_take(void);
/*
 * Returns the word through which other threads and processes request a snapshot. It holds an enum
 * snapshot_state. Under `gclife record` it lies in the ring.
 */
_Atomic uint32_t *snapshot_state(void);
/*
 * Serves a waiting request, or forces a collection for growth.h if one is due. Returns true if it
 * tried to collect. Call this only where libgc could have collected anyway, and with no lock held.
 */
bool snapshot_if_asked(void);
/*
 * Runs a collection that the trace shows as forced by gclife. The caller must have checked with
 * hazard_of_unasked() that this is safe.
 */
void snapshot_force_collection(void);
/*
 * Call this in the child of a fork, which must not inherit a request that was made of its parent.
 */
void snapshot_forked(void);

#endif
