/* Finds libgc's private header of a block in this process. All functions need libgc's lock. */
#ifndef GCLIFE_BLOCK_HEADERS_H
#define GCLIFE_BLOCK_HEADERS_H

#include "inspect/block_index.h"
#include "libgc.h"

/*
 * Returns the header of the block in which an object starts, or null if the index of blocks could
 * not be proved in this process. The first call makes that proof, and needs an object that is in
 * use.
 */
const struct block_header *block_header_of(const void *object);
/* Whether only an address in this large object's first block keeps it alive. False if not known. */
bool block_header_ignores_off_page(const void *object);
/* Visits the header of each block or run of blocks, once block_header_of() has proved the index. */
void block_headers_visit(void (*visit)(const struct block_header *header, void *data), void *data);

#endif
