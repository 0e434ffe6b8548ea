/*
 * Arrays with an element for each vertex or edge. They are read in no order, so they lie in huge
 * pages where the kernel has those. They begin as zeros, and a part that stays untouched costs
 * nothing.
 */
#ifndef GCLIFE_LARGE_ARRAY_H
#define GCLIFE_LARGE_ARRAY_H

#include <stddef.h>

/* Null if there is no room. */
void *large_array_try(size_t count, size_t size);
/* It aborts instead, as g_new() does. */
void *large_array_new(size_t count, size_t size);
/* It takes null too. */
void large_array_free(void *array);

/* How many rounds before its use a loop prefetches an element. */
enum { AHEAD = 16 };

/* For a function that only prefetches. gcc finds that it has no effect, and drops a call to it. */
#define ALWAYS_INLINE inline __attribute__((always_inline))

#endif
