/*
 * Divides libgc's heap into live data, garbage and the kinds of free space, as a collection began.
 */
#ifndef GCLIFE_HEAP_PARTS_H
#define GCLIFE_HEAP_PARTS_H

#include "report.h"

#include <jansson.h>

enum heap_use {
	USE_LIVE,
	USE_ROUNDING,
	USE_GARBAGE,
	USE_PINNED,
	USE_FREE,
	USE_UNMAPPED,
	USE_BLACK_LISTED, /* blocks that libgc gave up because false pointers lead into them */
	USE_OLDER, /* stands for USE_ROUNDING if the process has objects that are not tracked */
	HEAP_USES
};
extern const char *const heap_use_names[HEAP_USES];

struct heap_parts {
	uint64_t time;
	uint64_t heap; /* the sum of the parts, unmapped bytes included */
	uint64_t bytes[HEAP_USES];
};

/* `collection->collector.is_known` must be true. */
struct heap_parts heap_parts_of(const struct collection *collection);
/*
 * Returns the parts for the process with the largest heap, at most once for each of the report's
 * columns. Times count from the report's start. The array is empty unless all live bytes are known.
 */
GArray *heap_parts_over_time(const struct report *report);
json_t *heap_parts_json(const struct report *report);
void heap_parts_append(GString *text, const GArray *all);

#endif
