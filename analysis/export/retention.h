/* What the page shows of a snapshot: its holders and its paths. page/holders.js reads them. */
#ifndef GCLIFE_RETENTION_H
#define GCLIFE_RETENTION_H

#include "page_rows.h"

/* Returns JSON's null if the trace has no snapshot. */
json_t *retention_json(struct model *model, struct symbols *symbols, const struct page_rows *rows);

#endif
