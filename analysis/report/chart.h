/* Live bytes over time, drawn in characters. */
#ifndef GCLIFE_CHART_H
#define GCLIFE_CHART_H

#include "report.h"

void chart_append(GString *text, const struct report *report);

#endif
