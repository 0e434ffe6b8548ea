/* Checks a trace against limits, for `gclife check`. */
#ifndef GCLIFE_GATE_H
#define GCLIFE_GATE_H

#include "model/measure.h"
#include "report/report.h"

struct gate {
	GArray *limits;
	gboolean allows_absent, allows_estimates;
};

/* From the best to the worst. */
enum verdict {
	VERDICT_PASSED,
	VERDICT_PEAK_UNKNOWN,
	VERDICT_NO_BIRTHS,
	VERDICT_UNASSIGNED,
	VERDICT_NO_OLDER_OBJECTS,
	VERDICT_UNDECIDED,
	VERDICT_OVER
};

struct gate gate_new(void);
void gate_clear(struct gate *gate);
/* Parses `NAME=N`, or just `N` for a limit on the total. */
bool gate_add_limit(struct gate *gate, enum measure measure, const char *text, GError **error);
/* Appends the trace's caveats, a line for each limit, and the verdict. */
enum verdict gate_judge(const struct gate *gate, struct report *report, GString *text);

#endif
