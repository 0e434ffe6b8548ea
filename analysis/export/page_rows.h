/*
 * The page's types, sites and stacks. Each list takes its most important rows until its budget is
 * spent, and sums the rest into a last row.
 */
#ifndef GCLIFE_PAGE_ROWS_H
#define GCLIFE_PAGE_ROWS_H

#include "report/report.h"

#include <jansson.h>

/* Sets "types", "sites" and "origins" in `data`. `bins` is the number of bins in the history. */
void page_rows_add(json_t *data, struct report *report, unsigned bins);

#endif
