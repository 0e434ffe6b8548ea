/* Reads the local variables of stack frames, where the debug information gives their places. */
#ifndef GCLIFE_OUTSIDE_LOCALS_H
#define GCLIFE_OUTSIDE_LOCALS_H

#include "naming.h"

/* A word of a variable, which points into the heap. */
struct typed_word {
	const struct module *module;
	struct shape *shape; /* of the variable */
	uint64_t offset;
	uintptr_t value;
};

/* Returns a new array of struct typed_word. */
GArray *locals_find(struct naming *naming);

#endif
