/* Finds the objects that are reachable, as a collection would, without changing libgc's marks. */
#ifndef GCLIFE_OUTSIDE_MARKING_H
#define GCLIFE_OUTSIDE_MARKING_H

#include "heap.h"

/* The root from which an object was first reached. Each word of static data has its own number. */
enum origin { ORIGIN_OTHER, ORIGIN_STACK, ORIGIN_UNCOLLECTABLE, ORIGIN_STATIC };

/* Returns the address of the word of static data that an origin from ORIGIN_STATIC on stands for.
 */
uintptr_t marking_origin_address(const struct heap *heap, uint32_t origin);

/* Adds to `live` what these words lead to. */
void marking_from_words(struct heap *heap, const uintptr_t *words, size_t count, bool is_on_stack);
/*
 * Adds to `live` the uncollectable objects and what they and the roots lead to. It removes the
 * roots whose owners are not alive.
 */
void marking_from_roots(struct heap *heap);

static inline bool block_is_uncollectable(const struct block *block)
{
	return block->kind == KIND_UNCOLLECTABLE ||
	       (block->kind == KIND_ATOMIC_UNCOLLECTABLE && !block->descriptor);
}

#endif
