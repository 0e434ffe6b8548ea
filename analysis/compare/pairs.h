/* Finds the rows of two traces that are the same type or site, though an edit moved its line. */
#ifndef GCLIFE_PAIRS_H
#define GCLIFE_PAIRS_H

#include "report/report.h"

/* One of them is null for a row that came or went. */
struct pair {
	const struct row *before, *after;
};

/* Of struct pair, with each row in one. */
GArray *pairs_match(const GPtrArray *before, const GPtrArray *after);

#endif
