/*
 * Finds which pages of a process are resident, without stopping it or touching those pages. A core
 * file does not say that, so there the pages that hold anything but zeros stand in for them.
 */
#ifndef GCLIFE_MEMORY_PAGES_H
#define GCLIFE_MEMORY_PAGES_H

#include "recorder/outside/image.h"

struct pages {
	GArray *private;  /* the set of the resident pages that no file backs */
	GArray *of_files; /* the set of the other resident pages, shared memory included */
	GArray *guards;   /* the set of the guard pages that lie within a mapping */
};

/* Returns false if the process has ended, or its pages may not be read. Clear it either way. */
bool pages_find(struct pages *pages, const struct image *image);
void pages_clear(struct pages *pages);

enum { PAGE_HEAD_WORDS = 4, MOST_PAGE_HEADS = 256 };

/* Reads the first words of `count` consecutive pages. Those of an unreadable page are zeros. */
void pages_read_heads(const struct image *image, uintptr_t first, size_t count,
                      uintptr_t heads[][PAGE_HEAD_WORDS]);

#endif
