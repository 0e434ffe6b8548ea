/*
 * libgc's private header of each heap block, and the two-level index that leads from an address to
 * that header. These functions read only valid addresses, provided that `top` is right and that
 * libgc is not changing the index.
 */
#ifndef GCLIFE_BLOCK_INDEX_H
#define GCLIFE_BLOCK_INDEX_H

#include "target.h"

/* The top level of the index is an array of pointers, and is the last field of GC_arrays. */
enum { TOP_INDEX_ENTRIES = 2048, TOP_INDEX_BYTES = TOP_INDEX_ENTRIES * sizeof(uintptr_t) };

enum { BOTTOM_BITS = 10, BOTTOM_ENTRIES = 1 << BOTTOM_BITS };

/* The lower level of the index, for the blocks whose numbers have `key` as their high bits. */
struct bottom_index {
	uintptr_t headers[BOTTOM_ENTRIES];
	uintptr_t links[2];
	uintptr_t key;
	uintptr_t same_slot; /* the next bottom index whose key has this slot in the top index */
};

enum {
	/* Only an address in the first block of a large object keeps the object alive. */
	BLOCK_IGNORES_OFF_PAGE = 1,
	BLOCK_IS_UNMAPPED = 2,
	BLOCK_IS_FREE = 4, /* then `size` is that of a whole run of free blocks */
};

/* The fields up to `size` are the same in every build. The place of `marks` must be proved. */
struct block_header {
	uintptr_t links[2];
	uintptr_t block;
	uint8_t kind, flags;
	size_t size; /* of each object in the block */
	uint64_t others[3];
	volatile char marks[];
};

struct block_index {
	uintptr_t top;
	unsigned block_bits; /* the base 2 logarithm of the size of a block */
	/* Until this is set, a look-up does not follow the chain of an entry in the top index. */
	bool is_proved;
};

/* Whether the memory at `top` looks like the top level of the index. */
bool block_index_has_shape(const struct target *target, uintptr_t top);
/*
 * Returns the address of the header of the block that contains an address. Returns 0 if there is no
 * such block, or if the address lies beyond the first block of a large object.
 */
uintptr_t block_index_find(const struct target *target, const struct block_index *index,
                           uintptr_t address);

#endif
