/* Reads the shapes of types and variables from a file's DWARF. */
#ifndef GCLIFE_DEBUG_SHAPES_H
#define GCLIFE_DEBUG_SHAPES_H

#include "shapes.h"

#include <elfutils/libdwfl.h>

/* The file must outlast the result. */
struct debug_shapes *debug_shapes_new(Dwfl_Module *file);
void debug_shapes_free(struct debug_shapes *shapes);

/*
 * Finds a type such as `struct node`. Returns null if there is none, or several of different sizes.
 */
struct shape *debug_shapes_type(struct debug_shapes *shapes, const char *name);
struct shape *debug_shapes_variable(struct debug_shapes *shapes, uint64_t address, uint64_t size);
/* Returns the shape of a variable or a parameter, given its entry in the same file. */
struct shape *debug_shapes_of_entry(struct debug_shapes *shapes, Dwarf_Die *entry);
/* Appends a struct declared_type for each record, and for each typedef of C. */
void debug_shapes_list(struct debug_shapes *shapes, GArray *types);

#endif
