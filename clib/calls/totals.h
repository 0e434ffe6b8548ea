/*
 * Reads and writes the figures of count and time breakpoints, which each thread keeps for itself.
 * Every function here needs the records lock.
 */
#ifndef GCLIFE_TOTALS_H
#define GCLIFE_TOTALS_H

#include "call_state.h"

struct readings {
	struct region memory; /* an array of struct gclife_reading, which the caller releases */
	size_t count;
};

/* Appends to `readings`. Returns the number of functions that matched, or an enum gclife_error. */
long totals_read(const struct pattern *pattern, struct readings *readings);
/* Restarts a function's readings from 0. The totals in the trace still include every call. */
void totals_restart(struct function *function, unsigned kinds);
/* Writes what is not in the trace yet. With `is_last`, that includes the calls still under way. */
void totals_write(bool is_last);
/* Writes the figures of a thread that is ending, and adds them to the functions' shared slots. */
void totals_retire(struct call_state *thread);
void totals_forked(void);

#endif
