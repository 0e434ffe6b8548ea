/* Puts data into the files of page/, which are built into gclife with the chart library. */
#ifndef GCLIFE_PAGE_H
#define GCLIFE_PAGE_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* In bytes, for each of the findings, the caveats and the chart's labels. */
enum { PAGE_TEXT_BUDGET = 100 * 1000 };

/* Cut, if it is very long. */
json_t *page_text(const char *text);
/* Appends it as a whole number. */
void page_add_number(json_t *array, double value);
/* Appends an item and takes its size in the page off the budget, or frees it if it does not fit. */
bool page_append(json_t *list, json_t *item, size_t *budget);
/* Frees the data. */
void page_write(json_t *data, GString *out);

#endif
