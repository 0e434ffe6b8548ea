/* Finds the words that libgc takes for pointers, by libgc's rules. The world must be stopped. */
#ifndef GCLIFE_SCAN_H
#define GCLIFE_SCAN_H

#include "blocks.h"
#include "finalizer_cycles.h"
#include "ranges.h"
#include "spool.h"

/* Spools the roots and the edges. It changes no mark, and keeps no address where libgc looks. */
void scan_heap(const struct blocks *blocks, const struct ranges *ranges,
               const struct finalizer_cycles *cycles, struct spool *spool);

#endif
