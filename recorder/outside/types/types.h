/* Gives a type to each live object of a heap that was read from outside. */
#ifndef GCLIFE_OUTSIDE_TYPES_H
#define GCLIFE_OUTSIDE_TYPES_H

#include "recorder/outside/frames.h"
#include "symbols/symbols.h"

struct typing_input {
	const struct heap *heap;
	const struct process *process; /* its modules are those of heap->modules, in that order */
	struct symbols *symbols;
	const GArray *frames; /* struct stack_frame */
};

/* One row of a report. Its texts last as long as the heap or the model. */
struct found_type {
	const char *name;
	const char *host; /* as in a site of the trace; may be empty */
	/* What the program asked for, if that is the same for all its objects and known; or else 0.
	 */
	uint64_t size;
	bool is_nameless; /* it goes by size or holder, so its objects may be of any type that fits
	                   */
};

/* A language's name for a word of an object, or for an object that is a variable. */
struct found_label {
	uintptr_t object;
	size_t offset; /* or LABEL_VARIABLE */
	const char *name;
};

struct typing {
	GArray *types, *labels;
	/* For each slot for which heap_is_explained() holds, its index in `types`. From
	 * large_array.h. */
	uint32_t *of_slot;
	const char *note; /* a sentence for the user, or null */
};

struct typing types_find(const struct typing_input *input);
void typing_clear(struct typing *typing);

#endif
