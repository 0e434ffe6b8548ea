/*
 * Memory straight from the kernel. The collector does not scan it, so the addresses in it keep
 * nothing alive; it grows without a copy; and pages that are never touched cost nothing.
 */
#ifndef GCLIFE_MEMORY_H
#define GCLIFE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

struct region {
	void *start;
	size_t size;
};

/* Makes it at least `size` bytes; new ones are zero. It may move. On failure it is unchanged. */
bool region_reserve(struct region *region, size_t size);
/* Makes it all zero, and gives its pages back if the program has not locked them. */
void region_clear(const struct region *region);
void region_release(struct region *region);

/*
 * From now on all regions come from one range of addresses, which this gives, so that the range can
 * be excluded from libgc's roots. It is empty if the kernel refuses. Needs the records lock.
 */
struct region memory_use_arena(void);

/* Zeroed memory that never moves and is never given back, or null. Needs the records lock. */
void *memory_keep(size_t size);
const char *memory_keep_text(const char *text);

#endif
