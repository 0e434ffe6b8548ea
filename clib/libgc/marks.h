/*
 * Reading libgc's mark bits at the end of a collection, under its lock.
 *
 * By then libgc has given back each block in which nothing survived, and such a block has no marks
 * to read. One question per page tells which those are, and where the marks of the others lie.
 */
#ifndef GCLIFE_MARKS_H
#define GCLIFE_MARKS_H

#include "libgc.h"

enum { MARKS_PAGE_BITS = 12, MARKS_GRANULE_BITS = 4, MARKS_MOST_KINDS = 64 };

#define MARKS_PAGE_OFFSET (((uintptr_t)1 << MARKS_PAGE_BITS) - 1)

/*
 * Where a marked object's byte lies, from marks_origin(). That holds for as long as the object
 * lives, so later checks need not find its page. 0 is for an unknown place, and has a zero.
 */
typedef int32_t marks_place;

struct marks_page {
	uintptr_t start;   /* plus MARKS_UNREAD where libgc must be asked */
	const char *bytes; /* one for each granule */
};

struct marks {
	struct marks_page *pages;
	size_t mask;
	bool has_small_blocks; /* so one object says nothing of the others on its page */
};

enum { MARKS_UNREAD = 2 };

/* Forgets what was known, and makes room for the pages of so large a heap if it can. */
struct marks marks_begin(size_t heap_size);
/* Looks at the object's page, unless that is known. */
bool marks_test(struct marks marks, void *object);
const char *marks_origin(void);
/* Of an object that has just been found marked. */
marks_place marks_place_of(struct marks marks, uintptr_t address);
/* From now on, every object of this kind passes that test. */
void marks_count_as_set(int kind);
static inline struct marks_page *marks_page(struct marks marks, uintptr_t address)
{
	return &marks.pages[(address >> MARKS_PAGE_BITS) & marks.mask];
}

/* Only on a page whose marks are known. */
static inline bool marks_read(const struct marks_page *page, uintptr_t address)
{
	return page->bytes[(address & MARKS_PAGE_OFFSET) >> MARKS_GRANULE_BITS];
}

#endif
