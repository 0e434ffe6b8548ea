/* The blocks that a few survivors keep from being freed. */
#ifndef GCLIFE_SPARSE_BLOCKS_H
#define GCLIFE_SPARSE_BLOCKS_H

#include "base/runtime.h"

/* Writes them whenever their free space has grown to a large part of the heap. Needs libgc's lock,
 * its marks, and the records lock. */
void sparse_blocks_report(const struct collection *collection);

#endif
