/*
 * Reads libgc's marks at the end of a collection, under libgc's lock.
 *
 * By then libgc has freed each block in which nothing survived, and such a block has no marks to
 * read. One look-up for each page tells whether its block was freed, and otherwise where its marks
 * lie.
 */
#ifndef GCLIFE_MARKS_H
#define GCLIFE_MARKS_H

#include "libgc.h"

enum { MARKS_PAGE_BITS = 12, MARKS_GRANULE_BITS = 4, MARKS_MOST_KINDS = 64 };

#define MARKS_PAGE_OFFSET (((uintptr_t)1 << MARKS_PAGE_BITS) - 1)

/*
 * The offset of an object's mark byte from marks_origin(). It stays valid while the object lives,
 * so later checks need not look up the object's page. An offset of 0 means that the place is
 * unknown, and the byte there is always zero.
 */
typedef int32_t marks_place;

struct marks_page {
	uintptr_t start;   /* plus MARKS_UNREAD if libgc must be asked about each object */
	const char *bytes; /* one for each granule */
};

struct marks {
	struct marks_page *pages;
	size_t mask;
	bool has_small_blocks; /* a page has several blocks, so pages are not cached */
};

enum { MARKS_UNREAD = 2 };

/* Starts a check with an empty cache of pages, which is sized for this heap if memory allows. */
struct marks marks_begin(size_t heap_size);
/* Whether an object is marked. It adds the object's page to the cache. */
bool marks_test(struct marks marks, void *object);
const char *marks_origin(void);
/* Returns the place of the mark of an object that marks_test() has just found marked. */
marks_place marks_place_of(struct marks marks, uintptr_t address);
/* From now on, marks_test() reports every object of this kind as marked. */
void marks_count_as_set(int kind);
static inline struct marks_page *marks_page(struct marks marks, uintptr_t address)
{
	return &marks.pages[(address >> MARKS_PAGE_BITS) & marks.mask];
}

/* Whether an object is marked. Its page must be in the cache, without MARKS_UNREAD. */
static inline bool marks_read(const struct marks_page *page, uintptr_t address)
{
	return page->bytes[(address & MARKS_PAGE_OFFSET) >> MARKS_GRANULE_BITS];
}

#endif
