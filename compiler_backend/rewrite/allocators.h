/* Recognises calls to libgc's allocators, and instruments them with their sites. */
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

/* Returns the allocator that this token in a function's body calls, or null. */
const struct allocator *allocator_called(const struct token *name);
/* Returns the first token of the call's size argument, or null if it has none. */
const struct token *allocator_size(const struct allocator *allocator, const struct token *name);
/* Within a wrapper, `site` becomes the inner site, and the wrapper's caller supplies the site. */
void allocator_trace(struct unit *unit, const struct allocator *allocator, const struct token *name,
                     unsigned site, bool is_in_wrapper);

#endif
