/*
 * An index of the objects that libgc has marked, block by block. It gives each object a number as a
 * node of the snapshot's graph. Finding the node at an address takes two table lookups, and does
 * not touch the object. Every function needs libgc's lock.
 */
#ifndef GCLIFE_BLOCKS_H
#define GCLIFE_BLOCKS_H

#include "base/memory.h"
#include "bits.h"
#include "libgc/marks.h"

enum {
	LARGEST_BLOCK = 1 << 16,
	BLOCK_TABLE_BITS = 19, /* bits in each of two levels, which covers 48-bit addresses */
};

/* One of libgc's blocks of small objects of one size, or one large object. */
struct block {
	uintptr_t start;
	size_t size;      /* of each object in the block */
	uint32_t inverse; /* 2^32 / size, rounded up; 0 for a large object */
	uint32_t first_node;
	uint32_t unbroken; /* how many slots are marked before the first that is not */
	struct {
		uint64_t marked; /* a bit for each slot */
		uint32_t before; /* the number of bits set in the earlier words */
	} slots[];
};

struct blocks {
	struct region all;
	struct region top;   /* for each range of pages, the number of its table, from 1 */
	struct region pages; /* the tables: for each page, the number of its block, from 1 */
	uint32_t count, tables, nodes;
	/*
	 * A page has the size of libgc's blocks, 2^bits bytes. Each block has `words` elements in
	 * `slots`, and takes `stride` bytes in `all`.
	 */
	unsigned bits, words;
	size_t stride;
	uintptr_t least, extent;
	bool failed; /* memory ran out, and objects are missing */
};

static inline struct block *block_at(const struct blocks *blocks, size_t index)
{
	return (struct block *)((char *)blocks->all.start + index * blocks->stride);
}

/* Where an address lies within a marked object. */
struct place {
	const struct block *block;
	size_t offset; /* from the start of the object */
	uint32_t node;
};

/* Builds the index from libgc's marks. Call this when marking has ended. */
void blocks_read(struct blocks *blocks);
void blocks_clear(struct blocks *blocks);

static inline size_t blocks_page_index(uint32_t table, uintptr_t page)
{
	return (size_t)(table - 1) << BLOCK_TABLE_BITS | (page & ((1 << BLOCK_TABLE_BITS) - 1));
}

/* Fills in `place` and returns true if the address lies in a marked object. */
static inline bool blocks_find(const struct blocks *blocks, uintptr_t address, struct place *place)
{
	if (address - blocks->least >= blocks->extent)
		return false;
	const uintptr_t page = address >> blocks->bits;
	const uint32_t table = ((const uint32_t *)blocks->top.start)[page >> BLOCK_TABLE_BITS];
	const uint32_t number =
	        table ? ((const uint32_t *)blocks->pages.start)[blocks_page_index(table, page)] : 0;
	if (!number)
		return false;
	const struct block *block = block_at(blocks, number - 1);
	const size_t slot = (size_t)((uint64_t)(address - block->start) * block->inverse >> 32);
	*place = (struct place){block, address - block->start - slot * block->size,
	                        block->first_node + (uint32_t)slot};
	if (slot < block->unbroken)
		return place->offset < block->size;
	const uint64_t word = block->slots[slot / 64].marked, bit = UINT64_C(1) << slot % 64;
	place->node =
	        block->first_node + block->slots[slot / 64].before + bits_in(word & (bit - 1));
	return word & bit && place->offset < block->size;
}

#endif
