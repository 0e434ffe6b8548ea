/*
 * Takes a snapshot between two collections. A copy of the process runs a collection as far as the
 * end of its marking, and sends the snapshot back. The program waits meanwhile. Its heap, its
 * marks, its finalizers and its weak links stay as they were, and none of its callbacks is called
 * in it.
 */
#ifndef GCLIFE_IN_COPY_H
#define GCLIFE_IN_COPY_H

#include "base/runtime.h"

/*
 * Returns null if the copy did its work, or else a clause that tells the user why it did not. With
 * `is_for_growth`, a snapshot is written only if growth.h finds that one is due. The caller must
 * hold no lock, and must have checked hazard_of_marking().
 */
const char *in_copy_snapshot(bool is_for_growth);
/* Returns a number that changes just before each attempt releases libgc's lock. */
unsigned in_copy_attempts(void);

#endif
