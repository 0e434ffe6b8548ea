/* Writes the HTML page: the data, the files of page/ and Chart.js, which are built into gclife. */
#ifndef GCLIFE_PAGE_H
#define GCLIFE_PAGE_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* In bytes, for the findings and for the caveats. */
enum { PAGE_TEXT_BUDGET = 100 * 1000 };

/* Returns a JSON string, with names simplified as on a terminal, and cut short if it is very long.
 */
json_t *page_text(const char *whole);
/* Appends the value as a whole number. */
void page_add_number(json_t *array, double value);
/*
 * Appends an item and subtracts its size from `budget`. If it does not fit, frees it and returns
 * false.
 */
bool page_append(json_t *list, json_t *item, size_t *budget);
/* Appends the whole page to `out`, and frees `data`. */
void page_write(json_t *data, GString *out);

#endif
