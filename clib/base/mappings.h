/* Reads the memory mappings of the process from /proc/self/maps. */
#ifndef GCLIFE_MAPPINGS_H
#define GCLIFE_MAPPINGS_H

#include "span.h"

struct mapping {
	struct span span;
	const char *name;  /* a path, a name in brackets, or empty */
	const char *flags; /* the kernel's VmFlags, each after a space, or empty */
};

/*
 * Calls `is_wanted` for each mapping, and returns true as soon as that callback does. This function
 * does not call malloc. It finds nothing in a sandbox or without /proc.
 */
bool mappings_find(bool (*is_wanted)(const struct mapping *mapping, void *data), void *data);
/* The same, but each mapping has its flags instead of its name. This takes much longer. */
bool mappings_find_with_flags(bool (*is_wanted)(const struct mapping *mapping, void *data),
                              void *data);

#endif
