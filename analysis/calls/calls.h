/* What a trace says of a process's functions and their calls. */
#ifndef GCLIFE_CALLS_H
#define GCLIFE_CALLS_H

#include "model.h"

struct traced_function {
	const char *module, *name, *file; /* the file is empty where it is not known */
	unsigned line;
	int arity;        /* -1 where it is not known */
	uint64_t address; /* in the process; if the trace has none, a number that is its own */
};

void calls_free(struct calls *calls);

#endif
