#include "memory.h"

#include "process.h"

#include <string.h>
#include <sys/mman.h>

enum { GRAIN = 64 * 1024, ALIGNMENT = 16 };

static size_t round_up(size_t size, size_t unit)
{
	return (size + unit - 1) / unit * unit;
}

bool region_reserve(struct region *region, size_t size)
{
	if (size <= region->size)
		return true;
	size = round_up(size > 2 * region->size ? size : 2 * region->size, GRAIN);
	const bool remaps = region->start && !process_is_sandboxed();
	void *start = remaps ? mremap(region->start, region->size, size, MREMAP_MAYMOVE)
	                     : mmap(NULL, size, PROT_READ | PROT_WRITE,
	                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (start == MAP_FAILED)
		return false;
	if (region->start && !remaps) {
		memcpy(start, region->start, region->size);
		munmap(region->start, region->size);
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
		munmap(region->start, region->size);
	*region = (struct region){0};
}

void *memory_keep(size_t size)
{
	static struct region rest;
	size = round_up(size, ALIGNMENT);
	if (size > rest.size) {
		struct region fresh = {0};
		if (!region_reserve(&fresh, size + GRAIN))
			return NULL;
		rest = fresh;
	}
	char *start = rest.start;
	rest = (struct region){start + size, rest.size - size};
	return start;
}

const char *memory_keep_text(const char *text)
{
	size_t size = strlen(text) + 1;
	char *copy = memory_keep(size);
	return copy ? memcpy(copy, text, size) : NULL;
}
