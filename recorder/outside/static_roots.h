/* The roots that libgc has in its table: static data, and memory given to GC_add_roots(). */
#ifndef GCLIFE_STATIC_ROOTS_H
#define GCLIFE_STATIC_ROOTS_H

#include "heap.h"

/* Adds those roots and orders their copies, and a copy of libgc's own static data. */
void static_roots_add(struct heap *heap);
/* Adds the stacks and bindings of ECL's threads. The heap must have been copied. */
void static_roots_add_pushed(struct heap *heap);
/* Adds the whole words of a range that are readable as roots like `model`, and orders copies. */
void static_roots_add_range(struct heap *heap, struct range range, struct root_words model);

#endif
