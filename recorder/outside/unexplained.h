/*
 * A program can give libgc more roots during each collection, through a callback or a mark
 * procedure. Those cannot be seen from outside, but they must lie somewhere in the process. So an
 * object that no known root reaches is garbage for certain only if no other memory leads to it.
 */
#ifndef GCLIFE_UNEXPLAINED_H
#define GCLIFE_UNEXPLAINED_H

#include "heap.h"

/*
 * Adds what only other memory leads to, to `live` and to `unexplained`. That memory is read while
 * the process runs.
 */
void unexplained_mark(struct heap *heap);

#endif
