/* Pairs the rows of two traces that are the same type or site, even if an edit moved its line. */
#ifndef GCLIFE_PAIRS_H
#define GCLIFE_PAIRS_H

#include "report/report.h"

/* One member is null for a row that only one trace has. */
struct pair {
	const struct row *before, *after;
};

/* Returns an array of struct pair, in which each row appears once. */
GArray *pairs_match(const GPtrArray *before, const GPtrArray *after);

#endif
