/*
 * Finds the memory that the C library's malloc has taken from the kernel.
 *
 * The kernel joins neighbouring anonymous mappings, so the list of mappings cannot tell that. But
 * each area that glibc or musl maps begins with a header that proves itself and gives the size.
 */
#ifndef GCLIFE_MEMORY_MALLOC_AREAS_H
#define GCLIFE_MEMORY_MALLOC_AREAS_H

#include "recorder/outside/modules.h"

/* Appends the memory that was taken with brk(). */
void malloc_areas_add_break(const struct image *image, const GArray *modules, GArray *areas);
/*
 * Appends the areas that begin in the set `pages`, which must be resident. `searched` may be null,
 * or else is the set of pages in which an earlier search found nothing. Those are not read again,
 * unless they come first in a range of `pages` or directly follow an area.
 */
void malloc_areas_search(const struct image *image, const GArray *pages, GArray *searched,
                         GArray *areas);
/* Whether the process has loaded a malloc of another make, whose memory these do not find. */
bool malloc_areas_are_foreign(const GArray *modules);

#endif
