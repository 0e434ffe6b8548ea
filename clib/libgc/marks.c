/*
 * GC_is_marked() walks libgc's index of blocks for each object, and was half of all that tracing
 * cost. Walking it once per page needs the layout of two private structures. That of libgc 8.2 on a
 * 64-bit machine is used only after it has been seen to hold in this process; otherwise, and for
 * any page that does not look as expected, libgc is asked about each object.
 */
#include "marks.h"

#include "base/memory.h"

enum {
	KNOWN_RELEASE = 0x0802,
	TOP_ENTRIES = 2048,
	BOTTOM_BITS = 10,
	CACHE_LINE = 64,
	FEWEST_PAGES = 256,
	IGNORE_OFF_PAGE = 1,
	GRANULES = 1 << (MARKS_PAGE_BITS - MARKS_GRANULE_BITS),
};

struct block_header {
	const void *links[2];
	uintptr_t block;
	uint8_t kind, flags;
	size_t size;
	uint64_t others[3];
	volatile char marks[GRANULES];
};

struct bottom_index {
	const struct block_header *headers[1 << BOTTOM_BITS];
	const void *links[2];
	uintptr_t key;
};

static const char marks_none[GRANULES];
static char marks_all[GRANULES];
static _Atomic uint64_t kinds_counted_as_set;
static const struct bottom_index *const *top_index;
static bool examined;
static const char *origin = marks_none;

/* Old objects lie all over the heap, so with less room each would cost a question to libgc. */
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

/* It ends the array of libgc's large variables, and nearly all its entries are one placeholder. */
static const struct bottom_index *const *find_top_index(void)
{
	const struct bottom_index *const *top = (const void *)libgc.arrays.end;
	if (sizeof(void *) != sizeof(uint64_t) || libgc.version >> 8 != KNOWN_RELEASE || !top ||
	    libgc_block_size() != 1 << MARKS_PAGE_BITS)
		return NULL;
	top -= TOP_ENTRIES;
	size_t alike = 0;
	for (size_t i = 0; i < TOP_ENTRIES; i++) {
		if (!top[i])
			return NULL;
		alike += i && top[i] == top[i - 1];
	}
	return alike > TOP_ENTRIES / 2 ? top : NULL;
}

static const struct block_header *header_of(const struct bottom_index *const *top,
                                            const void *object)
{
	const uintptr_t page = (uintptr_t)object >> MARKS_PAGE_BITS, key = page >> BOTTOM_BITS;
	const struct bottom_index *bottom = top[key % TOP_ENTRIES];
	const struct block_header *header =
	        bottom->key == key ? bottom->headers[page % (1 << BOTTOM_BITS)] : NULL;
	/* A small number there leads back to the start of a large object. */
	return (uintptr_t)header > MARKS_PAGE_OFFSET && header->block == page << MARKS_PAGE_BITS
	               ? header
	               : NULL;
}

static const volatile char *bytes_of(const void *object)
{
	const struct block_header *header = header_of(top_index, object);
	return header ? header->marks : NULL;
}

bool marks_ignores_off_page(void *object)
{
	static const struct bottom_index *const *top;
	static bool sought;
	if (!sought)
		top = find_top_index();
	sought = true;
	size_t size = 0;
	const struct block_header *header = top ? header_of(top, object) : NULL;
	return header && libgc.GC_get_kind_and_size(object, &size) == header->kind &&
	       size == header->size && header->flags & IGNORE_OFF_PAGE;
}

/* Takes the mark off a marked object and puts it back, and sees whether its byte follows. */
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
	/* The first few granules would not tell a byte for each from a bit for each, nor would an
	 * object of one granule tell it from a byte for each object. */
	const size_t granule = ((uintptr_t)object & MARKS_PAGE_OFFSET) >> MARKS_GRANULE_BITS;
	size_t size = 0;
	if (granule < 8 || !libgc.GC_is_marked(object) ||
	    libgc.GC_get_kind_and_size(object, &size) > GC_I_NORMAL ||
	    size <= 1 << MARKS_GRANULE_BITS)
		return;
	examined = true;
	top_index = find_top_index();
	if (top_index && !layout_holds(object, granule))
		top_index = NULL;
	if (top_index) /* the top byte of a pointer, in memory that libgc never gives back */
		origin = (const char *)&header_of(top_index, object)->links[1] - 1;
}

const char *marks_origin(void)
{
	return origin;
}

/* In a heap of several gigabytes, many pages have none. */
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
	const char *bytes = top_index ? (const char *)bytes_of(object) : NULL;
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
