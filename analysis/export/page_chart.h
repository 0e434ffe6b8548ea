/* The page's chart of the heap: live bytes by type, uncollected bytes, and the pauses. */
#ifndef GCLIFE_PAGE_CHART_H
#define GCLIFE_PAGE_CHART_H

#include "history.h"
#include "report/report.h"

#include <jansson.h>

/* Sets "bands", "uncollected" and "marks". */
void page_chart_add(json_t *data, struct report *report, const struct history *history,
                    unsigned bins);

#endif
