/*
 * GC_free and GC_realloc hand an address out again before any collection, so the object must leave
 * the ledger first. Hold no lock.
 */
#ifndef GCLIFE_RELEASE_H
#define GCLIFE_RELEASE_H

#include "base/runtime.h"

void release_before_free(void *object, const void *caller);
/*
 * Around GC_realloc. The old object is set aside until it is known whether that has moved. Calls
 * may nest, so the first function returns a value that the second needs.
 */
uint64_t release_begin_move(void *old);
void release_end_move(uint64_t outer, bool is_gone, bool is_resized, size_t size);
/* Around a call from GC_realloc back into the program, which may never return. */
uint64_t release_pause_move(void);
void release_resume_move(uint64_t paused);

#endif
