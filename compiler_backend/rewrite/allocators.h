/* libgc's allocators as they look in source, and how a call to one is given its site. */
#ifndef GCLIFE_ALLOCATORS_H
#define GCLIFE_ALLOCATORS_H

#include "unit.h"

struct allocator {
	const char *name;
	/*
	 * A letter for each leading argument: S for the size, n for another size_t, p for a
	 * pointer, and - for one that is left alone.
	 */
	const char *arguments;
};

/* Null unless this token in a function's body calls an allocator. */
const struct allocator *allocator_called(const struct token *name);
/* The first token of the call's size, or null if it has none. */
const struct token *allocator_size(const struct allocator *allocator, const struct token *name);
/* In a wrapper, the site is only the inner place. */
void allocator_trace(struct unit *unit, const struct allocator *allocator, const struct token *name,
                     unsigned site, bool is_in_wrapper);

#endif
