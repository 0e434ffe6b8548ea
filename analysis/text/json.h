/* Helpers for the commands that write JSON. */
#ifndef GCLIFE_JSON_H
#define GCLIFE_JSON_H

#include <glib.h>
#include <jansson.h>
#include <stdint.h>

/* Rounds the value, and clamps it between 0 and a limit that only a damaged trace can reach. */
json_int_t whole_number(double value);
/* Clamps a count, which only a damaged trace can make too large for JSON. */
json_int_t exact_number(uint64_t value);
/* Returns an array of the strings. */
json_t *texts_json(const GPtrArray *texts);

/*
 * These two free the value and return its text, or null if that fails. The caller frees the text.
 * `flags` are jansson's, and finish_json() adds a newline.
 */
GString *format_json(json_t *value, size_t flags);
char *finish_json(json_t *root);

#endif
