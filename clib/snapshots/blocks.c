#include "blocks.h"

#include "format/heap_wire.h"

enum { TABLE_BYTES = sizeof(uint32_t) << BLOCK_TABLE_BITS };

static bool enter_page(struct blocks *blocks, uintptr_t page)
{
	if (page >> BLOCK_TABLE_BITS >> BLOCK_TABLE_BITS)
		return false;
	uint32_t *table = (uint32_t *)blocks->top.start + (page >> BLOCK_TABLE_BITS);
	if (!*table && !region_reserve(&blocks->pages, ((size_t)blocks->tables + 1) * TABLE_BYTES))
		return false;
	if (!*table)
		*table = ++blocks->tables;
	((uint32_t *)blocks->pages.start)[blocks_page_index(*table, page)] = blocks->count;
	return true;
}

static void widen(struct blocks *blocks, uintptr_t start, uintptr_t end)
{
	const uintptr_t greatest = blocks->least + blocks->extent;
	if (!blocks->extent || start < blocks->least)
		blocks->least = start;
	blocks->extent = (end > greatest ? end : greatest) - blocks->least;
}

static struct block *last_block(const struct blocks *blocks)
{
	return block_at(blocks, blocks->count - 1);
}

static __attribute__((noinline)) bool add_block(struct blocks *blocks, uintptr_t start, size_t size)
{
	if (blocks->failed || blocks->nodes >= HEAP_MAX_NODES - LARGEST_BLOCK ||
	    !region_reserve(&blocks->all, ((size_t)blocks->count + 1) * blocks->stride))
		return false;
	const size_t page = (size_t)1 << blocks->bits;
	blocks->count++;
	*last_block(blocks) =
	        (struct block){.start = start,
	                       .size = size,
	                       .inverse = size > page / 2 ? 0 : (uint32_t)(UINT32_MAX / size + 1),
	                       .first_node = blocks->nodes};
	for (uintptr_t at = start; at < start + size; at += page) {
		if (!enter_page(blocks, at >> blocks->bits))
			return false;
		widen(blocks, at, at + page);
	}
	return true;
}

/* libgc enumerates the objects of one block together, in order of increasing address. */
static void add_object(void *object, size_t size, void *data)
{
	struct blocks *blocks = data;
	const uintptr_t offset = (uintptr_t)object & (((uintptr_t)1 << blocks->bits) - 1),
	                start = (uintptr_t)object - offset;
	if (!LIKELY(blocks->count && last_block(blocks)->start == start) &&
	    !add_block(blocks, start, size)) {
		blocks->failed = true;
		return;
	}
	struct block *block = last_block(blocks);
	const size_t slot = (size_t)((uint64_t)offset * block->inverse >> 32);
	if (!block->slots[slot / 64].marked)
		block->slots[slot / 64].before = blocks->nodes - block->first_node;
	block->slots[slot / 64].marked |= UINT64_C(1) << slot % 64;
	block->unbroken += slot == block->unbroken;
	blocks->nodes++;
}

void blocks_read(struct blocks *blocks)
{
	blocks->bits = (unsigned)__builtin_ctzl(libgc_block_size());
	blocks->words = ((1U << (blocks->bits - MARKS_GRANULE_BITS)) + 63) / 64;
	blocks->stride = offsetof(struct block, slots[blocks->words]);
	blocks->failed = !region_reserve(&blocks->top, TABLE_BYTES);
	libgc.GC_enumerate_reachable_objects_inner(add_object, blocks);
}

void blocks_clear(struct blocks *blocks)
{
	region_release(&blocks->all);
	region_release(&blocks->top);
	region_release(&blocks->pages);
	*blocks = (struct blocks){0};
}
