/* Compares two traces: their peaks, heaps and collectors, and then their types and sites. */
#ifndef GCLIFE_DIFF_H
#define GCLIFE_DIFF_H

#include "report/report.h"

/* The rows are grouped as the reports are. */
struct comparison {
	struct report *before, *after;
	/* Ranks rows by the change in `after->order`, and not by their largest change in any
	 * figure. */
	bool is_sorted;
	/* These two are for the text, which shows only the rows that changed. */
	unsigned most_rows; /* in each table */
	bool adds_sites;    /* a table of sites follows */
};

/* Free the results with g_free(). */
char *diff_json(const struct comparison *comparison);
char *diff_text(const struct comparison *comparison);

#endif
