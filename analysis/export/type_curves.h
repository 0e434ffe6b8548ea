/* The live bytes of one process's largest types, at moments that are spread over its run. */
#ifndef GCLIFE_TYPE_CURVES_H
#define GCLIFE_TYPE_CURVES_H

#include "symbols/symbols.h"

enum { CURVED_TYPES = 10 };

struct type_moment {
	uint64_t time;
	double bytes[CURVED_TYPES + 1];
};

struct type_curves {
	unsigned count;
	/* The largest first. If there are more types, the last name stands for all the others. */
	const char *names[CURVED_TYPES + 1];
	GArray *moments; /* of struct type_moment, in the order of time; the caller frees it */
};

/* The moments are the collections that model/trend.h keeps, and the peak. */
struct type_curves type_curves_of(struct symbols *symbols, const struct process *process);

#endif
