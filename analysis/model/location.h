/* A place in the traced program's source, which symbols/symbols.h finds for an address. */
#ifndef GCLIFE_LOCATION_H
#define GCLIFE_LOCATION_H

#include "format/question.h"

#include <stdbool.h>

struct location {
	const char *function; /* file+offset if there is no symbol */
	const char *file;     /* null without debug information */
	int line;
	const char *module;
	bool inlined; /* this function was inlined into that of the next location */
	enum role role;
	/* A place in an interpreted language. Its function may be empty, and its line may be 0. */
	bool is_interpreted;
	bool is_estimate; /* The objects that are counted here were only sampled here. */
};

#endif
