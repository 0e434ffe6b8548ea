/*
 * Gathers the spare capacity of containers while the heap is scanned, and writes it afterwards. The
 * world must be stopped. See inspect/spare_capacity.h.
 */
#ifndef GCLIFE_SPARE_RANGES_H
#define GCLIFE_SPARE_RANGES_H

#include "blocks.h"
#include "inspect/spare_capacity.h"
#include "spool.h"

struct spare_ranges {
	bool is_crystal;
	struct region all;
	size_t count;
	uint32_t node; /* of the storage that is being searched */
	bool failed;   /* memory ran out */
};

struct spare_ranges spare_ranges_begin(void);
/* This is the slow path of spare_ranges_note(). */
void spare_ranges_search(struct spare_ranges *ranges, const uintptr_t *words, size_t count,
                         size_t index, struct place target);
/* Writes the ranges, and releases their memory. */
void spare_ranges_finish(struct spare_ranges *ranges, struct spool *spool);

/* Call this for each pointer. It is `words[index]`, and `count` of the words can be read. */
static inline void spare_ranges_note(struct spare_ranges *ranges, const uintptr_t *words,
                                     size_t count, size_t index, const struct place *target)
{
	const struct storage_pointer pointer = {
	        words, count, index, target->offset, target->block->size, ranges->is_crystal};
	if (__builtin_expect(spare_may_lie_behind(&pointer), false))
		spare_ranges_search(ranges, words, count, index, *target);
}

#endif
