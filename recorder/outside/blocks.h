/*
 * The blocks of libgc's heap that are in use, as its index lists them. Each place for an object in
 * a block is a slot, and the slots are numbered in the order of their addresses.
 */
#ifndef GCLIFE_OUTSIDE_BLOCKS_H
#define GCLIFE_OUTSIDE_BLOCKS_H

#include "copies.h"
#include "libgc_arrays.h"

/* A block of small objects of one size, or one large object. */
struct block {
	uintptr_t start;
	const uint8_t *bytes; /* our copy; of a large pointer-free object, only the first block */
	size_t size;          /* of each slot */
	uintptr_t descriptor; /* 0 if libgc does not scan the objects */
	uint32_t first_slot;
	uint32_t inverse; /* 2^32 / size, rounded up; 0 for a large object */
	uint16_t count;   /* of its slots */
	uint8_t kind, flags;
	bool has_free; /* some of its slots are on a free list */
};

enum { ADDRESS_BITS = 48, TABLE_ADDRESS_BITS = 32 };

struct blocks {
	GArray *all;
	uint32_t slots;
	unsigned bits;           /* the base 2 logarithm of the size of libgc's blocks */
	uintptr_t least, extent; /* all blocks lie in this range */
	uint32_t **tables; /* for each 4 GB, null or a table of block numbers from 1, by address */
	GArray *marks;     /* a bit for each slot that libgc's last collection marked */

	uint64_t used_bytes, free_bytes, unmapped_bytes; /* in whole blocks */
	GArray *heap_ranges;                             /* the set of all blocks, used or free */
	GArray *index_ranges;    /* the set of the index's and the headers' own memory */
	unsigned contradictions; /* headers that make no sense, or were half written */
};

/* Reads the index and the headers, but not the objects. Call blocks_clear() even if this fails. */
bool blocks_read(struct blocks *blocks, const struct image *image,
                 const struct libgc_arrays *arrays, GError **error);
void blocks_clear(struct blocks *blocks);
/* Returns how many bytes of the block are copied. */
size_t blocks_copied_size(const struct blocks *blocks, const struct block *block);
/* Orders the copies of the objects. Returns false if there is no memory for them. */
bool blocks_order_copies(struct blocks *blocks, struct copies *copies);

/* One slot, and an offset within it. */
struct place {
	const struct block *block;
	uint32_t index; /* in the block */
	size_t offset;
};

static inline uint32_t place_slot(struct place place)
{
	return place.block->first_slot + place.index;
}

static inline uintptr_t place_start(struct place place)
{
	return place.block->start + place.index * place.block->size;
}

static inline const uintptr_t *place_words(struct place place)
{
	return (const void *)(place.block->bytes + place.index * place.block->size);
}

/* Returns null unless the address lies in a block that is in use. */
static inline const struct block *blocks_at(const struct blocks *blocks, uintptr_t address)
{
	if (address - blocks->least >= blocks->extent)
		return NULL;
	const uint32_t *table = blocks->tables[address >> TABLE_ADDRESS_BITS];
	const uint32_t number = table ? table[(uint32_t)address >> blocks->bits] : 0;
	return number ? &g_array_index(blocks->all, struct block, number - 1) : NULL;
}

/* Fills in `place` and returns true if the address lies in a slot. */
static inline bool blocks_locate(const struct blocks *blocks, uintptr_t address,
                                 struct place *place)
{
	const struct block *block = blocks_at(blocks, address);
	if (!block)
		return false;
	const size_t offset = address - block->start;
	const uint32_t index = (uint32_t)(offset * block->inverse >> 32);
	*place = (struct place){block, index, offset - index * block->size};
	return index < block->count && place->offset < block->size;
}

/* The same, but the address must be the start of the slot. */
static inline bool blocks_locate_start(const struct blocks *blocks, uintptr_t address,
                                       struct place *place)
{
	return blocks_locate(blocks, address, place) && !place->offset;
}

/* A set of slots is an array of words, with a bit for each slot. */
static inline bool slots_have(const uint64_t *set, uint32_t slot)
{
	return set[slot / 64] >> slot % 64 & 1;
}

static inline void slots_add(uint64_t *set, uint32_t slot)
{
	set[slot / 64] |= UINT64_C(1) << slot % 64;
}

static inline size_t blocks_set_words(const struct blocks *blocks)
{
	return blocks->slots / 64 + 1;
}

static inline bool blocks_was_marked(const struct blocks *blocks, uint32_t slot)
{
	return slots_have((const void *)blocks->marks->data, slot);
}

#endif
