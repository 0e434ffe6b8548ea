/* Checks a trace against limits and a baseline, for `gclife check`. */
#ifndef GCLIFE_GATE_H
#define GCLIFE_GATE_H

#include "baseline.h"

struct gate {
	GArray *limits;
	double most_resident; /* in bytes; negative if there is no such limit */
	struct baseline baseline;
	gboolean allows_absent, allows_estimates;
};

struct gate gate_new(void);
void gate_clear(struct gate *gate);
/* Parses `NAME=N`, or just `N` for a limit on the total. */
bool gate_add_limit(struct gate *gate, enum measure measure, const char *text, GError **error);
/* Parses a limit on resident memory. Of several, the lowest counts. */
bool gate_limit_memory(struct gate *gate, const char *text, GError **error);
/* Appends the trace's caveats, a line for each limit and each total of the baseline, and the
 * verdict. */
enum verdict gate_judge(const struct gate *gate, struct report *report, GString *text);

#endif
