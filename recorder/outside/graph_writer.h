/* Writes the objects, roots and pointers of a heap as the packets of format/heap_wire.h. */
#ifndef GCLIFE_GRAPH_WRITER_H
#define GCLIFE_GRAPH_WRITER_H

#include "ctf_writer.h"
#include "types/types.h"

/* Returns the size that the program asked for, where a type or a debug header tells it. */
static inline uint64_t graph_object_size(const struct typing *typing, struct place place)
{
	const uint64_t declared =
	        g_array_index(typing->types, struct found_type, typing->of_slot[place_slot(place)])
	                .size;
	if (declared)
		return declared;
	return MIN(place_header_words(place) ? place_words(place)[2] : UINT64_MAX,
	           place.block->size);
}

struct graph_choice {
	/* The set of the objects that are given by their types. A type's id is its index. */
	const uint64_t *found;
	uint64_t first_id; /* from which on the objects that the runtime tracks are given by their
	                      ids */
	bool has_values;
};

void graph_write(struct ctf_writer *writer, const struct typing_input *input,
                 const struct typing *typing, const struct graph_choice *choice);

#endif
