/*
 * libgc's private tables of the ranges that it scans as roots, and of those that it excludes from
 * them. The two lie in that order just before the top level of the block index.
 */
#ifndef GCLIFE_ROOT_TABLES_H
#define GCLIFE_ROOT_TABLES_H

#include "target.h"

struct root_entry {
	uintptr_t start, end, next;
	uint32_t is_temporary;
};

struct exclusion {
	uintptr_t start, end;
};

struct root_tables {
	uintptr_t roots, exclusions;
	size_t most_roots, most_exclusions;
	struct exclusion own; /* the one that contains GC_arrays */
};

/* Returns false if the tables before `top_index` have none of the known sizes. */
bool root_tables_find(const struct target *target, uintptr_t top_index, struct root_tables *tables);
/* Reads the exclusions by their numbers, which count from 0. Returns false past the last one. */
bool root_tables_exclusion(const struct target *target, const struct root_tables *tables,
                           size_t number, struct exclusion *exclusion);

#endif
