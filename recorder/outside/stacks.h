/* The stacks and registers of threads, and the stacks that a language pushes for libgc itself. */
#ifndef GCLIFE_OUTSIDE_STACKS_H
#define GCLIFE_OUTSIDE_STACKS_H

#include "heap.h"

/*
 * Adds them as roots, and orders their copies. The heap and the static data must have been copied.
 * `threads` is from libgc_objects_find_threads().
 */
void stacks_add(struct heap *heap, const uintptr_t *threads);

#endif
