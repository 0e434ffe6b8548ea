/*
 * Allocates arrays with an element for each vertex or edge. They are accessed at random, so they
 * use huge pages where the kernel offers them. They start zeroed, and untouched parts take no
 * memory.
 */
#ifndef GCLIFE_LARGE_ARRAY_H
#define GCLIFE_LARGE_ARRAY_H

#include <stddef.h>

/* Returns null if there is not enough memory. */
void *large_array_try(size_t count, size_t size);
/* Aborts if there is not enough memory, as g_new() does. */
void *large_array_new(size_t count, size_t size);
/* Accepts null. */
void large_array_free(void *array);

/* How many iterations ahead a loop prefetches. */
enum { AHEAD = 16 };

/* A function that only prefetches must be inlined, or gcc drops the call as having no effect. */
#define ALWAYS_INLINE inline __attribute__((always_inline))

#endif
