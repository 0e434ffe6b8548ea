/* The memory mappings of the process, as /proc/self/maps lists them. */
#ifndef GCLIFE_MAPPINGS_H
#define GCLIFE_MAPPINGS_H

#include "span.h"

struct mapping {
	struct span span;
	const char *name; /* a path, a name in brackets, or empty */
};

/*
 * Calls `is_wanted` for each mapping until that returns true, and says whether it did. It does not
 * call malloc, and it finds nothing in a sandbox or without /proc.
 */
bool mappings_find(bool (*is_wanted)(const struct mapping *mapping, void *data), void *data);

#endif
