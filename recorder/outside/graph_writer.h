/* Writes the objects, roots and pointers of a heap as the packets of format/heap_wire.h. */
#ifndef GCLIFE_GRAPH_WRITER_H
#define GCLIFE_GRAPH_WRITER_H

#include "ctf_writer.h"
#include "types/types.h"

/* Returns the size of an object as the program asked for it, where that is known. */
uint64_t graph_object_size(const struct typing *typing, struct place place);
/* The id of an object's type is its index among the typing's types. */
void graph_write(struct ctf_writer *writer, const struct typing_input *input,
                 const struct typing *typing, bool has_values);

#endif
