/*
 * The page's figures for types, sites and stacks.
 *
 * The figures are kept for each pair of a type and a site, so that the page can narrow every table
 * and curve to either. The most important pairs are listed until a budget is spent, and the rest
 * are summed into a last pair. A type or a site with objects in that sum is marked as partial.
 */
#ifndef GCLIFE_PAGE_ROWS_H
#define GCLIFE_PAGE_ROWS_H

#include "history.h"
#include "report/report.h"

#include <jansson.h>

/*
 * Sets "types", "sites", "pairs", "frames", "callers" and "stacks" in `data`. `bins` is the number
 * of bins in the history. The result must be freed before the report.
 */
struct page_rows *page_rows_add(json_t *data, struct report *report, const struct history *history,
                                unsigned bins);
void page_rows_free(struct page_rows *rows);

/* Returns the index in "pairs" that has these objects, or -1 if the report has none of them. */
int page_rows_find(const struct page_rows *rows, const char *type, const char *site);

#endif
