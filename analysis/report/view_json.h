/* What the views in JSON share. */
#ifndef GCLIFE_VIEW_JSON_H
#define GCLIFE_VIEW_JSON_H

#include "report.h"

#include <jansson.h>

/* Rounded, and not below 0. */
json_int_t whole_number(double value);
json_t *texts_json(const GPtrArray *texts);
json_t *heap_parts_json(const struct report *report);
/* Frees the value, and gives its text for g_free(). */
char *finish_json(json_t *root);

#endif
