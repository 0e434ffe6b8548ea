/* Divides the resident pages of a process among the parts of format/memory_sample.h. */
#ifndef GCLIFE_MEMORY_DIVISION_H
#define GCLIFE_MEMORY_DIVISION_H

#include "format/memory_sample.h"
#include "recorder/outside/modules.h"

/* The caller sets the first four members, and leaves the others zero. */
struct division {
	const struct image *image;
	const GArray *modules;
	GArray *heap;     /* the set of libgc's blocks; null if that is unknown */
	GArray *searched; /* null, or an earlier division's pages of MEMORY_OTHER; see
	                     malloc_areas.h */

	GArray *pages[MEMORY_PARTS]; /* the set of each part's resident pages that no file backs */
	GArray *stacks;              /* a range for each stack, in the order of their addresses */
};

/*
 * Sets the sample's bytes, its count of stacks and its flags. Returns false if the pages cannot be
 * read. Call division_clear() either way.
 */
bool division_make(struct division *division, struct memory_sample *sample);
void division_clear(struct division *division);

#endif
