/* What the page's chart of the heap shows of the whole run: the uncollected bytes and the pauses.
 */
#ifndef GCLIFE_PAGE_CHART_H
#define GCLIFE_PAGE_CHART_H

#include "history.h"
#include "report/report.h"

#include <jansson.h>

/* Sets "uncollected" and "marks". */
void page_chart_add(json_t *data, struct report *report, const struct history *history,
                    unsigned bins);

#endif
