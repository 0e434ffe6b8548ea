/* Checks the totals of a trace against those of an earlier one, for `gclife check --baseline`. */
#ifndef GCLIFE_BASELINE_H
#define GCLIFE_BASELINE_H

#include "report/report.h"
#include "verdict.h"

struct baseline {
	struct report *report; /* null if there is no baseline */
	double tolerance;      /* in percent */
};

/* Parses a tolerance such as 5% or 2.5%. */
bool baseline_read_tolerance(const char *text, double *percent, GError **error);
/*
 * Appends a line for each total, and under each one that has regressed, the rows that gained most.
 * `is_trusted` says whether the figures of both traces are good enough to pass on.
 */
enum verdict baseline_judge(const struct baseline *baseline, struct report *report, bool is_trusted,
                            bool allows_estimates, GString *text);

#endif
