#include "pages.h"

#include "recorder/outside/running.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

/* The interface of the ioctl PAGEMAP_SCAN, which headers before Linux 6.7 lack. */
struct scan_request {
	uint64_t size, flags, start, end, walk_end, runs, run_count, most_pages;
	uint64_t inverted, required, any_of, returned;
};

struct scan_run {
	uint64_t start, end, categories;
};

#define SCAN_PAGES _IOWR('f', 16, struct scan_request)
enum { IS_FILE = 1 << 2, IS_PRESENT = 1 << 3, IS_ZERO_PAGE = 1 << 5, IS_GUARD = 1 << 8 };

/* The process cannot change its mappings during a call, so each call covers only this much. */
enum { PAGES_AT_ONCE = 8192, RUNS_AT_ONCE = 512 };

static void add_run(struct pages *pages, struct range range, uint64_t categories)
{
	if (categories & IS_GUARD)
		ranges_extend(pages->guards, range);
	else if (categories & IS_PRESENT && !(categories & IS_ZERO_PAGE))
		ranges_extend(categories & IS_FILE ? pages->of_files : pages->private, range);
}

/*
 * Asking whether a page is a file's costs the kernel a cache miss, so that is done only where both
 * sorts can be. `guard` is IS_GUARD, or 0 before Linux 6.15.
 */
static bool scan(struct pages *pages, int page_map, const struct mapping *mapping, uint64_t guard)
{
	struct scan_run runs[RUNS_AT_ONCE];
	const bool is_mixed = mapping->inode && !mapping->is_shared;
	for (uint64_t at = mapping->range.start; at < mapping->range.end;) {
		struct scan_request request = {sizeof request,
		                               .start = at,
		                               .end = mapping->range.end,
		                               .runs = (uintptr_t)runs,
		                               .run_count = RUNS_AT_ONCE,
		                               .most_pages = PAGES_AT_ONCE,
		                               .any_of = IS_PRESENT | guard,
		                               .returned = IS_PRESENT | IS_ZERO_PAGE | guard |
		                                           (is_mixed ? IS_FILE : 0U)};
		const int count = ioctl(page_map, SCAN_PAGES, &request);
		if (count < 0 || request.walk_end <= at)
			return false;
		for (int i = 0; i < count; i++)
			add_run(pages, (struct range){runs[i].start, runs[i].end},
			        runs[i].categories | (mapping->is_shared ? IS_FILE : 0U));
		at = request.walk_end;
	}
	return true;
}

/*
 * The page map does not mark the kernel's shared page of zeros, which is not resident memory. A
 * page that has other users is that page, unless the process has forked. It counts as zeros if it
 * begins with zeros, and if that is wrong it ends up among the other memory.
 */
static void add_unless_zeros(struct pages *pages, const struct image *image, struct range shared)
{
	uintptr_t heads[MOST_PAGE_HEADS][PAGE_HEAD_WORDS];
	const uint64_t page = (uint64_t)getpagesize();
	for (uint64_t at = shared.start; at < shared.end;) {
		const size_t count = MIN((shared.end - at) / page, MOST_PAGE_HEADS);
		uintptr_t any = 0;
		pages_read_heads(image, at, count, heads);
		for (size_t i = 0; i < count; i++)
			any |= heads[i][0] | heads[i][1] | heads[i][2] | heads[i][3];
		if (any)
			ranges_extend(pages->private, (struct range){at, at + count * page});
		at += count * page;
	}
}

/* This takes time for each page of the mapping, resident or not, so it leaves out a vast one. */
static bool read_page_map(struct pages *pages, const struct image *image,
                          const struct mapping *mapping)
{
	enum { EXCLUSIVE = 56, GUARD = 58, OF_FILE = 61, PRESENT = 63, VAST_BITS = 39 };
	uint64_t entries[PAGES_AT_ONCE];
	const uint64_t page = (uint64_t)getpagesize(), end = mapping->range.end;
	g_autoptr(GArray) shared = ranges_new();
	for (uint64_t at = mapping->range.start; at < end && !((end - at) >> VAST_BITS);) {
		const ssize_t bytes = pread(running_page_map(image), entries,
		                            MIN((end - at) / page, PAGES_AT_ONCE) * sizeof *entries,
		                            (off_t)(at / page * sizeof *entries));
		if (bytes <= 0)
			return false;
		for (size_t i = 0; i < (size_t)bytes / sizeof *entries; i++, at += page) {
			const uint64_t entry = entries[i], is_file = entry >> OF_FILE & 1;
			if (entry >> PRESENT && !is_file && !(entry >> EXCLUSIVE & 1))
				ranges_extend(shared, (struct range){at, at + page});
			else if (entry >> PRESENT || entry >> GUARD & 1)
				add_run(pages, (struct range){at, at + page},
				        entry >> PRESENT ? IS_PRESENT | (is_file ? IS_FILE : 0U)
				                         : IS_GUARD);
		}
	}
	FOR_EACH_ITEM (const struct range, range, shared)
		add_unless_zeros(pages, image, *range);
	return true;
}

static void add_pages_with_data(uintptr_t address, const uintptr_t *words, size_t count, void *set)
{
	const size_t page = (size_t)getpagesize(), step = page / sizeof *words;
	for (size_t first = 0; first + step <= count; first += step, address += page)
		if (words[first] ||
		    memcmp(words + first, words + first + 1, page - sizeof *words) != 0)
			ranges_extend(set, (struct range){address, address + page});
}

static void find_in_core(struct pages *pages, const struct image *image)
{
	g_autoptr(GArray) dumped = ranges_new();
	FOR_EACH_ITEM (const struct mapping, mapping, image->mappings)
		if (mapping->is_writable)
			image->list_used(image, mapping->range, dumped);
	FOR_EACH_ITEM (const struct range, range, dumped)
		image_visit(image, *range, 0, add_pages_with_data, pages->private);
}

/* Returns whether the kernel has the ioctl, and sets `guard` as scan() needs it. */
static bool can_scan(const struct image *image, uint64_t *guard)
{
	struct scan_request request = {sizeof request, .returned = IS_GUARD};
	*guard = ioctl(running_page_map(image), SCAN_PAGES, &request) == 0 ? IS_GUARD : 0;
	request.returned = IS_PRESENT;
	return *guard || ioctl(running_page_map(image), SCAN_PAGES, &request) == 0;
}

/* Inaccessible mappings are left out. Nearly all of them are reservations, and some are vast. */
bool pages_find(struct pages *pages, const struct image *image)
{
	*pages = (struct pages){ranges_new(), ranges_new(), ranges_new()};
	if (image->is_core) {
		find_in_core(pages, image);
		return true;
	}
	uint64_t guard;
	const bool scans = can_scan(image, &guard);
	FOR_EACH_ITEM (const struct mapping, mapping, image->mappings) {
		const bool is_kernels = mapping->range.start >> 63;
		if (mapping->is_readable && !is_kernels &&
		    !(scans ? scan(pages, running_page_map(image), mapping, guard)
		            : read_page_map(pages, image, mapping)))
			return false;
	}
	ranges_merge(pages->private);
	return pages->private->len && running_is_same(image);
}

void pages_clear(struct pages *pages)
{
	g_array_unref(pages->private);
	g_array_unref(pages->of_files);
	g_array_unref(pages->guards);
}

void pages_read_heads(const struct image *image, uintptr_t first, size_t count,
                      uintptr_t heads[][PAGE_HEAD_WORDS])
{
	struct iovec places[MOST_PAGE_HEADS];
	memset(heads, 0, count * sizeof *heads);
	for (size_t i = 0; i < count; i++)
		places[i] =
		        (struct iovec){(void *)(first + i * (size_t)getpagesize()), sizeof *heads};
	for (size_t i = 0; image->is_core && i < count; i++)
		image_read(image, (uintptr_t)places[i].iov_base, heads[i], sizeof *heads);
	if (!image->is_core)
		(void)!process_vm_readv(running_thread(image),
		                        &(struct iovec){heads, count * sizeof *heads}, 1, places,
		                        count, 0);
}
