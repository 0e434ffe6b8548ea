/* Finds the roots and edges of a snapshot: the words that libgc's rules treat as pointers. */
#ifndef GCLIFE_SCAN_H
#define GCLIFE_SCAN_H

#include "blocks.h"
#include "finalizer_cycles.h"
#include "ranges.h"
#include "spool.h"

/*
 * Writes the roots and the edges to the spool. The world must be stopped. The scan changes no mark,
 * and leaves no address in memory that libgc scans.
 */
void scan_heap(const struct blocks *blocks, const struct ranges *ranges,
               const struct finalizer_cycles *cycles, struct spool *spool);
/* Returns the size of the debug header or the closure that libgc has put first in an object. */
size_t scan_header_bytes(uintptr_t object, size_t size, int kind);

#endif
