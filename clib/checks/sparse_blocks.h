/* Reports heap blocks that are less than half full, which a few survivors keep from being freed. */
#ifndef GCLIFE_SPARSE_BLOCKS_H
#define GCLIFE_SPARSE_BLOCKS_H

#include "base/collection_figures.h"
#include "base/runtime.h"

/*
 * Writes the sparse blocks to the trace if their unused space has grown to a large part of the
 * heap. Call this when the marks are final. Needs libgc's lock and the records lock.
 */
void sparse_blocks_report(const struct collection *collection);

#endif
