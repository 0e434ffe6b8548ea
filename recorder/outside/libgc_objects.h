/*
 * The objects in the heap that are not the program's: those on free lists, and libgc's own
 * structures for threads, finalizers and weak links. Their places differ between releases, and in
 * a static program libgc's variables lie among the program's, so each is known by its shape.
 */
#ifndef GCLIFE_LIBGC_OBJECTS_H
#define GCLIFE_LIBGC_OBJECTS_H

#include "heap.h"

/* Orders copies of the free lists that the program has added outside the heap. */
void libgc_objects_order_copies(struct heap *heap);
/*
 * Returns a new array with the address of libgc's structure for each of the image's threads, or 0
 * for a thread that is not registered with libgc. Those of threads that are gone follow.
 */
GArray *libgc_objects_find_threads(struct heap *heap);
/* Fills in `free`, `libgcs` and `finalizers`, and adds the structures as roots. */
void libgc_objects_find(struct heap *heap, const GArray *threads);

#endif
