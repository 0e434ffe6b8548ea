/*
 * When to take a snapshot so that one is near the peak of the live heap: in each full collection
 * that marks a fifth more than the largest so far. Their sizes then add up to six times the last at
 * most.
 */
#ifndef GCLIFE_GROWTH_H
#define GCLIFE_GROWTH_H

#include "base/runtime.h"

/* These three need libgc's lock. The first is for the start of a collection. */
bool growth_may_be_due(void);
/* When its marking has ended: gives the marked bytes if a snapshot is due, and otherwise 0. */
uint64_t growth_measure(void);
void growth_note_snapshot(uint64_t bytes);

/*
 * libgc's own collections may be too far apart for that: while the heap only grows, or is large
 * from the start. The first says when one more is needed, and the second is true for one caller.
 */
bool growth_wants_collection(void);
bool growth_claim_collection(void);

#endif
