/* The blocks that the program has from malloc, in a hash table by address. Needs the list lock. */
#ifndef GCLIFE_UNSCANNED_BLOCKS_H
#define GCLIFE_UNSCANNED_BLOCKS_H

#include "unscanned.h"

/* Without memory, the block is left out. */
void blocks_add(struct unscanned block);
/* Gives the block that was there, or one whose start is null. */
struct unscanned blocks_remove(const void *start);
void blocks_visit(unscanned_visitor *visit, void *data);

#endif
