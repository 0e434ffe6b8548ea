#include "memory.h"

#include "format/runtime_view.h"
#include "process.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum { GRAIN = 64 * 1024, ALIGNMENT = 16 };

static size_t round_up(size_t size, size_t unit)
{
	return (size + unit - 1) / unit * unit;
}

/* The arena's first unused address. Addresses in the arena are never reused. */
static _Atomic uintptr_t arena_next;
static uintptr_t arena_start, arena_end;
/* The unused part of the block that memory_keep() allocates from. */
static struct region kept_rest;

static struct own_regions own_regions;

const struct own_regions *memory_own_regions(void)
{
	return &own_regions;
}

/* If the table is full, the region counts as the program's. */
static void list_region(const void *start, size_t size)
{
	for (size_t i = 0; i < MOST_OWN_REGIONS; i++) {
		struct own_region *entry = &own_regions.entries[i];
		uintptr_t unused = 0;
		if (entry->start ||
		    !atomic_compare_exchange_strong(&entry->start, &unused, (uintptr_t)start))
			continue;
		entry->end = (uintptr_t)start + size;
		for (size_t used = own_regions.used; used <= i;)
			atomic_compare_exchange_weak(&own_regions.used, &used, i + 1);
		return;
	}
}

static void unlist_region(const void *start)
{
	for (size_t i = own_regions.used; i-- > 0;) {
		if (own_regions.entries[i].start == (uintptr_t)start) {
			own_regions.entries[i].end = 0;
			own_regions.entries[i].start = 0;
			return;
		}
	}
}

struct region memory_use_arena(void)
{
	const size_t size = (size_t)1 << 42;
	void *start =
	        mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (start == MAP_FAILED)
		return (struct region){0};
	arena_end = (arena_next = arena_start = (uintptr_t)start) + size;
	kept_rest = (struct region){0};
	return (struct region){start, size};
}

static void *map(size_t size)
{
	const uintptr_t place = arena_end ? atomic_fetch_add(&arena_next, size) : 0;
	if (place + size > arena_end && place)
		return MAP_FAILED;
	return mmap((void *)place, size, PROT_READ | PROT_WRITE,
	            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (place ? MAP_FIXED : 0), -1, 0);
}

/*
 * Addresses in the arena stay reserved after their pages are released. Otherwise the kernel could
 * give them to the program, in a range that libgc does not scan.
 */
static void unmap(const struct region *region)
{
	unlist_region(region->start);
	if ((uintptr_t)region->start - arena_start < arena_end - arena_start)
		(void)!mmap(region->start, region->size, PROT_NONE,
		            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
	else
		munmap(region->start, region->size);
}

bool region_reserve(struct region *region, size_t size)
{
	if (size <= region->size)
		return true;
	size = round_up(size > 2 * region->size ? size : 2 * region->size, GRAIN);
	const bool remaps = region->start && !process_is_sandboxed() && !arena_end;
	const int program_errno = errno;
	void *start =
	        remaps ? mremap(region->start, region->size, size, MREMAP_MAYMOVE) : map(size);
	errno = program_errno;
	if (start == MAP_FAILED)
		return false;
	if (remaps)
		unlist_region(region->start);
	list_region(start, size);
	if (region->start && !remaps) {
		memcpy(start, region->start, region->size);
		unmap(region);
	}
	*region = (struct region){start, size};
	return true;
}

void region_clear(const struct region *region)
{
	if (region->start && madvise(region->start, region->size, MADV_DONTNEED) != 0)
		memset(region->start, 0, region->size);
}

void region_release(struct region *region)
{
	if (region->start)
		unmap(region);
	*region = (struct region){0};
}

void *memory_keep(size_t size)
{
	size = round_up(size, ALIGNMENT);
	if (size > kept_rest.size) {
		struct region fresh = {0};
		if (!region_reserve(&fresh, size + GRAIN))
			return NULL;
		kept_rest = fresh;
	}
	char *start = kept_rest.start;
	kept_rest = (struct region){start + size, kept_rest.size - size};
	return start;
}

const char *memory_keep_text(const char *text)
{
	size_t size = strlen(text) + 1;
	char *copy = memory_keep(size);
	return copy ? memcpy(copy, text, size) : NULL;
}
