/* The retention paths of the page. page/paths.js reads them. */
#ifndef GCLIFE_RETENTION_H
#define GCLIFE_RETENTION_H

#include "symbols/symbols.h"

#include <jansson.h>

/* Returns JSON's null without a snapshot. Paths that do not fit in `budget` bytes are summed. */
json_t *retention_json(struct model *model, struct symbols *symbols, size_t budget);

#endif
