/* The ranges that the program has from mmap, in the order of their addresses. Needs the list lock.
 */
#ifndef GCLIFE_MAPPED_H
#define GCLIFE_MAPPED_H

#include "unscanned.h"

/* It must overlap none of the others. Without memory, it is left out. */
void mapped_add(struct unscanned range);
/* Cuts these addresses out of the ranges. Gives the caller of a range that had some, or null. */
const void *mapped_remove(const void *start, size_t size);
void mapped_visit(unscanned_visitor *visit, void *data);

#endif
