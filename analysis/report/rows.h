/* Names each site, thread or process, and merges those of one name. */
#ifndef GCLIFE_ROWS_H
#define GCLIFE_ROWS_H

#include "report.h"

/* Of struct row, most bytes first. */
GPtrArray *rows_group(const struct model *model, enum grouping grouping, struct symbols *symbols);
#endif
