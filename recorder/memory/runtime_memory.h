/* Asks the runtime's view (format/runtime_view.h) where gclife's memory and libgc's heap are. */
#ifndef GCLIFE_MEMORY_RUNTIME_MEMORY_H
#define GCLIFE_MEMORY_RUNTIME_MEMORY_H

#include "recorder/outside/modules.h"

/* Returns a new set of gclife's and LTTng's libraries, their files and the runtime's regions. */
GArray *runtime_memory_own(const struct image *image, const GArray *modules);
/* Returns the range of libgc's GC_arrays, which is empty if the runtime does not know it. */
struct range runtime_memory_libgc_arrays(const struct image *image, const GArray *modules);
/* Returns a new set of libgc's blocks, or null if its table of sections cannot be found. */
GArray *runtime_memory_heap(const struct image *image, struct range libgc_arrays);

#endif
