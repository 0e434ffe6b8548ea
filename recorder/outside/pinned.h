/*
 * Finds the unreachable objects that libgc will never collect, because an object with an ordered
 * finalizer leads back to itself.
 */
#ifndef GCLIFE_PINNED_H
#define GCLIFE_PINNED_H

#include "heap.h"

/* Makes each such finalized object a root, and marks from it. Call it after the other roots. */
void pinned_mark(struct heap *heap);

#endif
