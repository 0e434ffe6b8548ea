/*
 * GC_free and GC_realloc hand an address out again before any collection, so the object must leave
 * the ledger first. Hold no lock.
 */
#ifndef GCLIFE_RELEASE_H
#define GCLIFE_RELEASE_H

#include "base/runtime.h"

void release_before_free(void *object, const void *caller);
/*
 * Sets an object aside until we know whether it moved, and gives its id, or 0. If it stays, the
 * mark check will find its death.
 */
uint64_t release_begin_move(void *old);
void release_end_move(uint64_t id, bool is_gone, bool is_resized, size_t size);
/* Around a call from GC_realloc to the program, which may not return. */
void release_flag_move(uint64_t id, bool is_moving);

#endif
