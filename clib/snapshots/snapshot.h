/* Snapshots of a running program: when it asks for one, when `gclife ctl` does, and as it grows. */
#ifndef GCLIFE_SNAPSHOT_H
#define GCLIFE_SNAPSHOT_H

#include "base/runtime.h"

/* Takes one here and now, in a full collection. False if that could not be. */
bool snapshot_take(void);
/* Where requests go: an enum snapshot_state. Under `gclife record` it lies in the ring. */
_Atomic uint32_t *snapshot_state(void);
/* Wherever libgc could have collected; says whether it did. Hold no lock. */
bool snapshot_if_asked(void);
/* A collection that the trace shows as gclife's own. The caller has asked hazard_of_unasked(). */
void snapshot_force_collection(void);
/* A child was not asked. */
void snapshot_forked(void);

#endif
