/* A range of memory that a collection scanned for roots. */
#ifndef GCLIFE_ROOT_RANGE_H
#define GCLIFE_ROOT_RANGE_H

#include "base/span.h"
#include "format/overhead_wire.h"

enum root_sort {
	ROOT_STATIC = WIRE_ROOT_STATIC,
	ROOT_REGISTERED = WIRE_ROOT_REGISTERED,
	ROOT_PUSHED = WIRE_ROOT_PUSHED,
	ROOT_THREAD = WIRE_ROOTS,
	ROOT_FIBER,
	ROOT_SORTS
};

struct root_range {
	struct span span;
	const void *pusher; /* the return address of the program's call that pushed it, or null */
	enum root_sort sort;
	bool is_eager; /* libgc marked from it at once, so it never lay on the mark stack */
};

struct root_ranges {
	struct root_range *start, *end;
};

static inline size_t root_range_size(const struct root_range *range)
{
	return range->span.end - range->span.start;
}

#define FOR_EACH_ROOT(range, ranges)                                                               \
	for (struct root_range *range = (ranges).start; range < (ranges).end; range++)

#endif
