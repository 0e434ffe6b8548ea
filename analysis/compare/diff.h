/*
 * Compares two traces by type and by site. Rows are ranked by the change in the second's `order`.
 */
#ifndef GCLIFE_DIFF_H
#define GCLIFE_DIFF_H

#include "report/report.h"

/* Free the results with g_free(). */
char *diff_json(struct report *before, struct report *after);
/* Shows only the rows that changed, and at most `most_rows` in each table. */
/* The rows are grouped as the reports are, and `adds_sites` adds a table of sites. */
char *diff_text(struct report *before, struct report *after, unsigned most_rows, bool adds_sites);

#endif
