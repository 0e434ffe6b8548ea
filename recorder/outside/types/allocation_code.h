/*
 * Finds the places in x86-64 code that call a function with a constant size, and then store a
 * constant number at the start of the memory that the function returns. That is how a Crystal
 * program makes an instance, so these places give the size that belongs to each type id.
 */
#ifndef GCLIFE_ALLOCATION_CODE_H
#define GCLIFE_ALLOCATION_CODE_H

#include "inspect/target.h"

#include <glib.h>

/* A copy of an executable segment. The constants that the code loads are read from the target. */
struct code {
	const struct target *target;
	uintptr_t start;
	size_t size;
	const uint8_t *bytes;
};

struct allocation {
	uintptr_t return_address, callee;
	uint32_t size;
	uint32_t id; /* the first four bytes of the object; never 0 */
};

/* Returns an array of struct allocation, in the order of their addresses. */
GArray *allocations_find(const struct code *code);
/* Whether the function that makes the object also returns it. */
bool allocation_is_returned(const struct code *code, const struct allocation *allocation);

#endif
