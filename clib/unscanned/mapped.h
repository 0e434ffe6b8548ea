/*
 * The ranges that the program has obtained from mmap, in order of address. All functions need the
 * list lock.
 */
#ifndef GCLIFE_MAPPED_H
#define GCLIFE_MAPPED_H

#include "unscanned.h"

/* Adds a range, which must not overlap any other. If there is no memory, it is left out. */
void mapped_add(struct unscanned range);
/*
 * Removes these addresses from the ranges, splitting a range if necessary. Returns the `caller` of
 * a range that overlapped them, or null if none did.
 */
const void *mapped_remove(const void *start, size_t size);
void mapped_visit(unscanned_visitor *visit, void *data);

#endif
