#include "block_headers.h"

#include "releases.h"

enum { TOP_ENTRIES = 2048, BOTTOM_BITS = 10, IGNORE_OFF_PAGE = 1 };

struct bottom_index {
	const struct block_header *headers[1 << BOTTOM_BITS];
	const void *links[2];
	uintptr_t key;
	const struct bottom_index
	        *same_slot; /* the next whose key has this slot in the top index */
};

static const struct bottom_index *const *top_index;
static unsigned block_bits;
static bool was_sought;

static const struct block_header *look_up(const void *object, bool follows_chains)
{
	const uintptr_t block = (uintptr_t)object >> block_bits, key = block >> BOTTOM_BITS;
	const struct bottom_index *bottom = top_index[key % TOP_ENTRIES];
	while (follows_chains && bottom->key != key && bottom->same_slot)
		bottom = bottom->same_slot;
	const struct block_header *header =
	        bottom->key == key ? bottom->headers[block % (1 << BOTTOM_BITS)] : NULL;
	/* A small number there leads back to the start of a large object. */
	return (uintptr_t)header >> block_bits && header->block == block << block_bits ? header
	                                                                               : NULL;
}

/* The top index ends GC_arrays, and nearly all its entries point to one empty bottom index. */
static bool has_shape_of_index(const struct bottom_index *const *top)
{
	size_t alike = 0;
	for (size_t i = 0; i < TOP_ENTRIES; i++) {
		if (!top[i])
			return false;
		alike += i && top[i] == top[i - 1];
	}
	return alike > TOP_ENTRIES / 2;
}

/* It holds if the index leads to a header with the address, kind and size that libgc gives. */
static void prove_index(const void *object)
{
	const struct bottom_index *const *top = (const void *)libgc.arrays.end;
	was_sought = true;
	if (!release_has_known_layout() || !has_shape_of_index(top - TOP_ENTRIES))
		return;
	top_index = top - TOP_ENTRIES;
	block_bits = (unsigned)__builtin_ctzl(libgc_block_size());
	size_t size = 0;
	const struct block_header *header = look_up(object, false);
	if (!header || libgc.GC_get_kind_and_size(object, &size) != header->kind ||
	    size != header->size)
		top_index = NULL;
}

const struct block_header *block_header_of(const void *object)
{
	if (!was_sought)
		prove_index(object);
	return top_index ? look_up(object, true) : NULL;
}

bool block_header_ignores_off_page(const void *object)
{
	const struct block_header *header = block_header_of(object);
	return header && header->flags & IGNORE_OFF_PAGE;
}
