/* Sets of addresses, as arrays of struct range. */
#ifndef GCLIFE_RANGE_SETS_H
#define GCLIFE_RANGE_SETS_H

#include "symbols/ranges.h"

#include <stdbool.h>

static inline GArray *ranges_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct range));
}

static inline bool range_contains(struct range range, uint64_t address)
{
	return address >= range.start && address < range.end;
}

/* Appends a range, or lengthens the last one if the new one begins within it or at its end. */
void ranges_extend(GArray *ranges, struct range range);
/* Sorts the ranges, and joins those that touch. */
void ranges_merge(GArray *ranges);
/* Returns a new set of what is in `ranges` and not in `holes`. It merges both of them first. */
GArray *ranges_without(GArray *ranges, GArray *holes);

#endif
