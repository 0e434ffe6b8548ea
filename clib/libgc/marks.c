/*
 * GC_is_marked() walks libgc's index of blocks for each object, which would be half of all that
 * tracing costs. So this file finds the header of each page once, and reads its mark bytes. That
 * needs blocks of 4 kB and a byte for each granule of 16 bytes, which is proved in this process
 * first. Otherwise, and for any page without a header, libgc is asked about each object.
 */
#include "marks.h"

#include "base/memory.h"
#include "block_headers.h"
#include "releases.h"

enum {
	CACHE_LINE = 64,
	FEWEST_PAGES = 256,
	GRANULES = 1 << (MARKS_PAGE_BITS - MARKS_GRANULE_BITS),
};

static const char marks_none[GRANULES];
static char marks_all[GRANULES];
static _Atomic uint64_t kinds_counted_as_set;
static bool examined, has_mark_bytes;
static const char *origin = marks_none;

/* Old objects lie all over the heap, so with a smaller cache each would cost a look-up. */
struct marks marks_begin(size_t heap_size)
{
	static struct marks_page few[FEWEST_PAGES];
	static struct region many;
	size_t count = FEWEST_PAGES;
	while (count < heap_size >> MARKS_PAGE_BITS)
		count *= 2;
	struct marks marks = count > FEWEST_PAGES && region_reserve(&many, count * sizeof *few)
	                             ? (struct marks){many.start, count - 1, false}
	                             : (struct marks){few, FEWEST_PAGES - 1, false};
	marks.has_small_blocks = heap_size && libgc_block_size() < 1 << MARKS_PAGE_BITS;
	memset(marks.pages, 0xff, (marks.mask + 1) * sizeof *few);
	return marks;
}

static const volatile char *bytes_of(const void *object)
{
	const struct block_header *header = block_header_of(object);
	return header ? header->marks : NULL;
}

/* Clears and sets the mark of a marked object, and checks that the expected byte follows. */
static bool layout_holds(void *object, size_t granule)
{
	const volatile char *bytes = bytes_of(object);
	if (!bytes || bytes[granule] != 1)
		return false;
	libgc.GC_clear_mark_bit(object);
	bool followed = bytes[granule] == 0;
	libgc.GC_set_mark_bit(object);
	return followed && bytes[granule] == 1;
}

static void examine(void *object)
{
	/*
	 * The proof needs a suitable object. In the first few granules, a byte for each granule
	 * cannot be told from a bit for each. With objects of one granule, it cannot be told from a
	 * byte for each object.
	 */
	enum { FIRST_TELLING = 8 };
	const size_t granule = ((uintptr_t)object & MARKS_PAGE_OFFSET) >> MARKS_GRANULE_BITS;
	size_t size = 0;
	if (granule < FIRST_TELLING || !libgc.GC_is_marked(object) ||
	    libgc.GC_get_kind_and_size(object, &size) > GC_I_NORMAL ||
	    size <= 1 << MARKS_GRANULE_BITS)
		return;
	/* A header with mark bits is shorter, so the mapping may end before that byte. */
	const uintptr_t header = (uintptr_t)block_header_of(object);
	if ((header ^ (header + offsetof(struct block_header, marks) + granule)) >> MARKS_PAGE_BITS)
		return;
	examined = true;
	has_mark_bytes = release_allows_shortcuts() && libgc_block_size() == 1 << MARKS_PAGE_BITS &&
	                 libgc.GC_get_size_map_at(1) == 1 << MARKS_GRANULE_BITS &&
	                 layout_holds(object, granule);
	/* The origin must be a zero byte in memory that libgc never frees: the top of a pointer. */
	if (has_mark_bytes)
		origin = (const char *)&block_header_of(object)->links[1] - 1;
}

const char *marks_origin(void)
{
	return origin;
}

/* In a heap of several gigabytes, many offsets do not fit in a marks_place. */
marks_place marks_place_of(struct marks marks, uintptr_t address)
{
	const struct marks_page *page = marks_page(marks, address);
	const intptr_t distance = (intptr_t)((uintptr_t)page->bytes - (uintptr_t)origin +
	                                     ((address & MARKS_PAGE_OFFSET) >> MARKS_GRANULE_BITS));
	return page->start == (address & ~MARKS_PAGE_OFFSET) && page->bytes != marks_all &&
	                       distance == (marks_place)distance
	               ? (marks_place)distance
	               : 0;
}

void marks_count_as_set(int kind)
{
	memset(marks_all, 1, sizeof marks_all);
	kinds_counted_as_set |= UINT64_C(1) << kind;
}

static bool counts_as_set(const void *object)
{
	const uint64_t kinds = kinds_counted_as_set;
	return kinds && kinds >> libgc.GC_get_kind_and_size(object, NULL) % MARKS_MOST_KINDS & 1;
}

static const char *locate(void *object)
{
	if (!libgc.GC_base(object))
		return marks_none;
	if (counts_as_set(object))
		return marks_all;
	if (!examined)
		examine(object);
	const char *bytes = has_mark_bytes ? (const char *)bytes_of(object) : NULL;
	for (size_t i = 0; bytes && i < GRANULES; i += CACHE_LINE)
		__builtin_prefetch(bytes + i);
	return bytes;
}

bool marks_test(struct marks marks, void *object)
{
	const uintptr_t address = (uintptr_t)object, start = address & ~MARKS_PAGE_OFFSET;
	if (marks.has_small_blocks)
		return libgc.GC_base(object) &&
		       (counts_as_set(object) || libgc.GC_is_marked(object));
	struct marks_page *page = marks_page(marks, address);
	if ((page->start & ~(uintptr_t)MARKS_UNREAD) != start) {
		page->bytes = locate(object);
		page->start = page->bytes ? start : start + MARKS_UNREAD;
	}
	return page->bytes ? marks_read(page, address) : libgc.GC_is_marked(object);
}
