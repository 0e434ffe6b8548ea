/*
 * Records each growth of libgc's heap. `gclife tune` needs to know how full the heap was at that
 * moment, which the collections alone do not show.
 */
#ifndef GCLIFE_HEAP_GROWTH_H
#define GCLIFE_HEAP_GROWTH_H

#include "shared_hook.h"

/* libgc's callback for a resized heap, which gclife shares with the program. */
struct shared_hook *heap_growth_shared_hook(void);
/* Does the work of GC_expand_hp(), and records the growth as one that the program asked for. */
int heap_growth_on_request(size_t bytes);

#endif
