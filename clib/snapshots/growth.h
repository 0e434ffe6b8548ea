/*
 * Decides when --heap takes snapshots, so that one of them is close to the peak of the live heap. A
 * snapshot is taken in each full collection that marks a fifth more bytes than the largest snapshot
 * so far. The sizes of all snapshots then add up to at most six times the size of the last.
 */
#ifndef GCLIFE_GROWTH_H
#define GCLIFE_GROWTH_H

#include "base/runtime.h"

/* The next three functions need libgc's lock. */

/* Call this as a collection starts. Returns false if the heap cannot have grown enough. */
bool growth_may_be_due(void);
/* Call this after marking. Returns the marked bytes if a snapshot is due, and otherwise 0. */
uint64_t growth_measure(void);
void growth_note_snapshot(uint64_t bytes);

/*
 * libgc's own collections may be too far apart to catch the peak, as when the heap only grows or is
 * large from the start. growth_wants_collection() returns true when gclife should force one.
 * growth_claim_collection() then returns true in only one thread, which must run that collection.
 */
bool growth_wants_collection(void);
bool growth_claim_collection(void);

#endif
