/* Reads the heap of a process or a core file, and finds its live objects. */
#ifndef GCLIFE_HEAP_READING_H
#define GCLIFE_HEAP_READING_H

#include "heap.h"

/*
 * Takes over the image. A running process is stopped only while its memory is copied. With
 * `needs_ledger`, the copy includes what the runtime knows of the objects; see tracked.h.
 */
struct heap *heap_read(struct image *image, bool needs_ledger, bool wants_memory, GError **error);

#endif
