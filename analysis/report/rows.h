/* Builds a report's rows: it names each site, thread or process, and merges those with one name. */
#ifndef GCLIFE_ROWS_H
#define GCLIFE_ROWS_H

#include "report.h"

/* Returns an array of struct row, most bytes first. */
GPtrArray *rows_group(const struct model *model, enum grouping grouping, struct symbols *symbols);

/* Sorts the largest first. Equal rows keep their order. */
void rows_sort(GPtrArray *rows, enum measure order);

/*
 * These are computed on demand, since a report may have 100,000 rows. The caller frees the results.
 */
void row_add_lifetimes(const struct row *row, struct lifetimes *sum);
GArray *row_frames(const struct report *report, const struct row *row);
char *row_full_name(const struct report *report, const struct row *row);
/* Whether a row by stack lacks its outermost frames. */
bool row_is_truncated(const struct row *row);

#endif
