/*
 * Reading libgc's mark bits at the end of a collection, under its lock.
 *
 * By then libgc has given back each block in which nothing survived, and such a block has no marks
 * to read. One question per page tells which those are, and where the marks of the others lie.
 */
#ifndef GCLIFE_MARKS_H
#define GCLIFE_MARKS_H

#include "libgc.h"

enum { MARKS_PAGE_BITS = 12, MARKS_GRANULE_BITS = 4, MARKS_PAGES = 256 };

#define MARKS_PAGE_OFFSET (((uintptr_t)1 << MARKS_PAGE_BITS) - 1)

struct marks {
	struct marks_page {
		uintptr_t number;
		const char *bytes; /* one for each granule; null where libgc must be asked */
	} pages[MARKS_PAGES];
};

extern HIDDEN const char marks_none[];

/* Forgets what was known of the pages. */
struct marks *marks_begin(void);
const char *marks_locate(void *object);
/* Whether only an address in this large object's first page keeps it alive. False if not known. */
bool marks_ignores_off_page(void *object);

static inline struct marks_page *marks_page(struct marks *marks, uintptr_t address)
{
	return &marks->pages[(address >> MARKS_PAGE_BITS) % MARKS_PAGES];
}

/* Only for the page of the object that was tested last. */
static inline bool marks_page_is_empty(struct marks *marks, uintptr_t address)
{
	return marks_page(marks, address)->bytes == marks_none;
}

static inline bool marks_test(struct marks *marks, void *object)
{
	const uintptr_t address = (uintptr_t)object;
	struct marks_page *page = marks_page(marks, address);
	if (!LIKELY(page->number == address >> MARKS_PAGE_BITS))
		*page = (struct marks_page){address >> MARKS_PAGE_BITS, marks_locate(object)};
	return LIKELY(page->bytes)
	               ? page->bytes[(address & MARKS_PAGE_OFFSET) >> MARKS_GRANULE_BITS]
	               : libgc.GC_is_marked(object);
}

#endif
