/* Arrays of records that begin with a range of addresses, for a binary search. */
#ifndef GCLIFE_RANGES_H
#define GCLIFE_RANGES_H

#include <glib.h>
#include <stdint.h>

struct range {
	uint64_t start, end;
};

static inline int range_by_start(const void *left, const void *right)
{
	const struct range *a = left, *b = right;
	return (a->start > b->start) - (a->start < b->start);
}

/*
 * Returns the last record that starts at or before the address, or null if that record does not
 * contain the address. The array must be sorted.
 */
static inline void *range_find(GArray *ranges, uint64_t address)
{
	const size_t size = g_array_get_element_size(ranges);
	struct range *found = NULL;
	for (unsigned low = 0, high = ranges->len; low < high;) {
		const unsigned middle = (low + high) / 2;
		struct range *range = (void *)(ranges->data + middle * size);
		if (range->start > address) {
			high = middle;
		} else {
			low = middle + 1;
			found = range;
		}
	}
	return found && address < found->end ? found : NULL;
}

#endif
