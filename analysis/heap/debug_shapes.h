/* The shapes in a file's debug information. */
#ifndef GCLIFE_DEBUG_SHAPES_H
#define GCLIFE_DEBUG_SHAPES_H

#include "shapes.h"

#include <elfutils/libdwfl.h>

/* The file must last as long as these. */
struct debug_shapes *debug_shapes_new(Dwfl_Module *file);
void debug_shapes_free(struct debug_shapes *shapes);

/* By a name such as `struct node`. Null if it has none, or several that differ in size. */
struct shape *debug_shapes_type(struct debug_shapes *shapes, const char *name);
struct shape *debug_shapes_variable(struct debug_shapes *shapes, uint64_t address, uint64_t size);

#endif
