#include "malloc_areas.h"

#include "pages.h"

#include <unistd.h>

enum { ARENA_BYTES = 64 << 20, ARENA_HEADER_BYTES = 128, IS_MAPPED = 2, MUSL_PAGE_BITS = 12 };

/*
 * The kernel puts the break at most 1 GB after the executable. For a static executable that is
 * position-independent, it puts the break below all other mappings.
 */
static bool is_break_in_core(const struct image *image, const GArray *modules,
                             const struct mapping *mapping)
{
	const uint64_t farthest = UINT64_C(1) << 31, start = mapping->range.start;
	const struct loaded_module *program = (const void *)modules->data;
	if (*mapping->path || !mapping->is_writable || !modules->len)
		return false;
	if (start < program->range.start)
		return program->range.start - start > farthest << 8 &&
		       mapping == (const struct mapping *)image->mappings->data;
	const struct mapping *last = image_mapping(image, program->range.end - 1);
	return image->first_stack - start > farthest << 8 && last &&
	       (mapping == last || mapping == last + 1) && start < program->range.end + farthest;
}

void malloc_areas_add_break(const struct image *image, const GArray *modules, GArray *areas)
{
	FOR_EACH_ITEM (const struct mapping, mapping, image->mappings)
		if (image->is_core ? is_break_in_core(image, modules, mapping) : mapping->is_break)
			ranges_extend(areas, mapping->range);
}

/*
 * A piece of a thread's arena is aligned to its largest size. It begins with the address of the
 * arena, which follows the first piece's header, the previous piece, and two sizes.
 */
static uint64_t size_of_arena(uintptr_t address, const uintptr_t *head)
{
	const uintptr_t arena = head[0], previous = head[1], used = head[2], usable = head[3];
	return address % ARENA_BYTES == 0 && previous % ARENA_BYTES == 0 &&
	                       arena % ARENA_BYTES < ARENA_HEADER_BYTES &&
	                       (previous || arena - address < ARENA_HEADER_BYTES) && used &&
	                       used <= usable && usable <= ARENA_BYTES
	               ? usable
	               : 0;
}

/*
 * A chunk that glibc has mapped by itself begins with a zero, and then its size with a flag. From
 * glibc 2.43 on, the size leaves out those two words.
 */
static uint64_t size_of_chunk(const uintptr_t *head)
{
	const uint64_t size = head[1] - IS_MAPPED, missing = -size % (uint64_t)getpagesize();
	return !head[0] && (!missing || missing == 2 * sizeof *head) ? size + missing : 0;
}

/* A group of musl's begins with the address of its description, which points back to the group. */
static uint64_t size_of_group(const struct image *image, uintptr_t address, const uintptr_t *head)
{
	enum { MOST_SLOTS = 32 };
	struct {
		uintptr_t links[2], group;
		uint32_t masks[2];
		uint64_t bits;
	} meta;
	const struct mapping *mapping =
	        head[0] % sizeof *head || (uint8_t)head[1] >= MOST_SLOTS || head[1] << 32 >> 40
	                ? NULL
	                : image_mapping(image, head[0]);
	/* A page of descriptions has a header of three words. */
	return mapping && mapping->is_writable && !*mapping->path &&
	                       head[0] % TARGET_PAGE % sizeof meta == 3 * sizeof *head &&
	                       image_read(image, head[0], &meta, sizeof meta) &&
	                       meta.group == address
	               ? meta.bits >> MUSL_PAGE_BITS << MUSL_PAGE_BITS
	               : 0;
}

/* Returns the end of the area that begins at an address, or 0. It must all be anonymous memory. */
static uint64_t end_of_area(const struct image *image, uintptr_t address, const uintptr_t *head)
{
	uint64_t size = size_of_arena(address, head);
	size = size ? size : size_of_chunk(head);
	size = size ? size : size_of_group(image, address, head);
	if (!size || address + size < address)
		return 0;
	for (uint64_t at = address; at < address + size;) {
		const struct mapping *mapping = image_mapping(image, at);
		if (!mapping || *mapping->path)
			return 0;
		at = mapping->range.end;
	}
	return address + size;
}

/* Reads pages until one begins an area, and returns that area. Returns an empty one at the end. */
static struct range next_area(const struct image *image, struct range pages, GArray *searched)
{
	uintptr_t heads[MOST_PAGE_HEADS][PAGE_HEAD_WORDS];
	const uint64_t page = (uint64_t)getpagesize();
	for (uint64_t at = pages.start, batch = 1; at < pages.end;
	     batch = MIN(4 * batch, MOST_PAGE_HEADS)) {
		const size_t count = MIN((pages.end - at + page - 1) / page, batch);
		pages_read_heads(image, at, count, heads);
		for (size_t i = 0; i < count; i++, at += page) {
			const uint64_t end = end_of_area(image, at, heads[i]);
			if (end)
				return (struct range){at, end};
		}
		const struct range *known = searched ? range_find(searched, at) : NULL;
		at = known ? known->end : at;
	}
	return (struct range){pages.end, pages.end};
}

void malloc_areas_search(const struct image *image, const GArray *pages, GArray *searched,
                         GArray *areas)
{
	const uint64_t page = (uint64_t)getpagesize();
	uint64_t at = 0;
	FOR_EACH_ITEM (const struct range, range, pages) {
		for (at = MAX(at, (range->start + page - 1) / page * page); at < range->end;) {
			const struct range area =
			        next_area(image, (struct range){at, range->end}, searched);
			ranges_extend(areas, area);
			at = area.end;
		}
	}
}

bool malloc_areas_are_foreign(const GArray *modules)
{
	FOR_EACH_ITEM (const struct loaded_module, module, modules)
		if (MODULE_IS_NAMED(module, "libjemalloc", "libtcmalloc", "libmimalloc",
		                    "libsnmalloc", "libtbbmalloc_proxy", "libhardened_malloc",
		                    "libasan", "libclang_rt.asan"))
			return true;
	return false;
}
