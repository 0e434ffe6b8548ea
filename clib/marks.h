/*
 * Reading libgc's mark bits at the end of a collection, under its lock.
 *
 * By then libgc has given back each block in which nothing survived, and such a block has no mark
 * bits to read. One question per page tells which those are, and spares all their objects the call.
 */
#ifndef GCLIFE_MARKS_H
#define GCLIFE_MARKS_H

#include "libgc.h"

enum { MARKS_PAGE_BITS = 12, MARKS_PAGES = 256 };

struct marks {
	uintptr_t pages[MARKS_PAGES]; /* a page's number, then one bit: is it in use? */
};

static inline struct marks *marks_begin(void)
{
	static struct marks marks;
	return memset(&marks, 0, sizeof marks);
}

static inline bool marks_test(struct marks *marks, void *object)
{
	uintptr_t page = (uintptr_t)object >> MARKS_PAGE_BITS;
	uintptr_t *known = &marks->pages[page % MARKS_PAGES];
	if (*known >> 1 != page)
		*known = page << 1 | (libgc.GC_base(object) != NULL);
	return (*known & 1) && libgc.GC_is_marked(object);
}

#endif
