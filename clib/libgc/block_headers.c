#include "block_headers.h"

#include "releases.h"

static struct block_index blocks;

static const struct block_header *look_up(const void *object)
{
	return (const void *)block_index_find(&target_valid_memory, &blocks, (uintptr_t)object);
}

/* The index must lead to a header with the same address, kind and size as libgc reports. */
static void prove_index(const void *object)
{
	blocks.top = libgc.arrays.end - TOP_INDEX_BYTES;
	if (!release_has_known_layout() || !block_index_has_shape(&target_valid_memory, blocks.top))
		return;
	blocks.block_bits = (unsigned)__builtin_ctzl(libgc_block_size());
	size_t size = 0;
	const struct block_header *header = look_up(object);
	blocks.is_proved = header && libgc.GC_get_kind_and_size(object, &size) == header->kind &&
	                   size == header->size;
}

const struct block_header *block_header_of(const void *object)
{
	if (!blocks.top)
		prove_index(object);
	return blocks.is_proved ? look_up(object) : NULL;
}

bool block_header_ignores_off_page(const void *object)
{
	const struct block_header *header = block_header_of(object);
	return header && header->flags & BLOCK_IGNORES_OFF_PAGE;
}

/*
 * A small entry is no address, but the distance back to the first block of a large object. All
 * unused slots lead to one empty index, whose key is not that of the slot.
 */
void block_headers_visit(void (*visit)(const struct block_header *header, void *data), void *data)
{
	const struct bottom_index *const *top = (const void *)blocks.top;
	for (size_t slot = 0; blocks.is_proved && slot < TOP_INDEX_ENTRIES; slot++)
		for (const struct bottom_index *bottom = top[slot];
		     bottom && bottom->key % TOP_INDEX_ENTRIES == slot;
		     bottom = (const void *)bottom->same_slot)
			for (size_t i = 0; i < BOTTOM_ENTRIES; i++)
				if (bottom->headers[i] >> blocks.block_bits)
					visit((const void *)bottom->headers[i], data);
}
