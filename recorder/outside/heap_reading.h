/* Reads the heap of a process or a core file, and finds its live objects. */
#ifndef GCLIFE_HEAP_READING_H
#define GCLIFE_HEAP_READING_H

#include "heap.h"

/* Takes over the image. A running process is stopped only while its memory is copied. */
struct heap *heap_read(struct image *image, GError **error);

#endif
