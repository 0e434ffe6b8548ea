/* Pairs the entries and exits of recorded calls into spans, and keeps the first `most` of them. */
#ifndef GCLIFE_SPANS_H
#define GCLIFE_SPANS_H

#include "calls/calls.h"

struct span {
	const struct process *process;
	const struct traced_function *function;
	uint64_t start, end; /* the end is 0 if the trace has none */
	uint32_t thread;
};

struct spans {
	GArray *kept; /* a caller stands before what it called */
	unsigned most;
	uint64_t left_out;
	GHashTable *open; /* for each thread, an array of the indices of its calls */
};

struct spans *spans_new(unsigned most, struct call_observer *observer);
void spans_free(struct spans *spans);

#endif
