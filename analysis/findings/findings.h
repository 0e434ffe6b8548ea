/* What is worth fixing first. gclife-report(1) states the rule for each kind. */
#ifndef GCLIFE_FINDINGS_H
#define GCLIFE_FINDINGS_H

#include "report/report.h"

/* Fills report->findings, the most pressing first. Their commands name these folders. */
void findings_add(struct report *report, char *const *folders);

#endif
