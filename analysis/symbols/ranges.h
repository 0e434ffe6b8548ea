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

static inline struct range *range_numbered(GArray *ranges, unsigned number)
{
	return (void *)(ranges->data + (size_t)number * g_array_get_element_size(ranges));
}

/* Returns how many records start at or before the address. The array must be sorted. */
static inline unsigned range_count_up_to(GArray *ranges, uint64_t address)
{
	const size_t size = g_array_get_element_size(ranges);
	unsigned low = 0;
	for (unsigned high = ranges->len; low < high;) {
		const unsigned middle = (low + high) / 2;
		const struct range *range = (void *)(ranges->data + middle * size);
		if (range->start > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* Returns the last of those records, or null if that record does not contain the address. */
static inline void *range_find(GArray *ranges, uint64_t address)
{
	const unsigned count = range_count_up_to(ranges, address);
	struct range *found = count ? range_numbered(ranges, count - 1) : NULL;
	return found && address < found->end ? found : NULL;
}

/* Returns the addresses around one for which range_find() returns null. */
static inline struct range range_gap_around(GArray *ranges, uint64_t address)
{
	const unsigned count = range_count_up_to(ranges, address);
	return (struct range){count ? range_numbered(ranges, count - 1)->end : 0,
	                      count < ranges->len ? range_numbered(ranges, count)->start
	                                          : UINT64_MAX};
}

#endif
