/*
 * Allocates the runtime's memory directly from the kernel. libgc does not scan this memory, so the
 * addresses that are stored in it keep no object alive. A region usually grows without being
 * copied, and pages that are never touched cost nothing.
 */
#ifndef GCLIFE_MEMORY_H
#define GCLIFE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

struct region {
	void *start;
	size_t size;
};

/*
 * Grows the region to at least `size` bytes, which may move it. The new bytes are zero. On failure,
 * returns false and leaves the region unchanged.
 */
bool region_reserve(struct region *region, size_t size);
/* Zeroes the region. Its pages go back to the kernel, unless the program has locked them. */
void region_clear(const struct region *region);
void region_release(struct region *region);

/*
 * Reserves one range of addresses, the arena, from which all later regions are taken. Returns that
 * range so that the caller can exclude it from libgc's roots, or an empty region if the kernel
 * refuses. Needs the records lock.
 */
struct region memory_use_arena(void);

/*
 * Allocates zeroed memory that never moves and is never freed. Returns null on failure. Needs the
 * records lock.
 */
void *memory_keep(size_t size);
/* Copies a string into memory from memory_keep(). */
const char *memory_keep_text(const char *text);

/* Returns the list of all regions, by which the recorder tells them from the program's memory. */
const struct own_regions *memory_own_regions(void);

#endif
