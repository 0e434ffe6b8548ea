/* Finds the problems that are most worth fixing. gclife-report(1) states the rule for each kind. */
#ifndef GCLIFE_FINDINGS_H
#define GCLIFE_FINDINGS_H

#include "report/report.h"

/*
 * Fills report->findings, the most urgent first. The suggested commands name these trace folders.
 */
void findings_add(struct report *report, char *const *folders);

#endif
