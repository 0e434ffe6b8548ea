/* The figures of count and time breakpoints, which each thread keeps. Needs the records lock. */
#ifndef GCLIFE_TOTALS_H
#define GCLIFE_TOTALS_H

#include "call_state.h"

struct readings {
	struct region memory; /* of struct gclife_reading; for the caller to release */
	size_t count;
};

/* The number of functions that matched, or an enum gclife_error. */
long totals_read(const struct pattern *pattern, struct readings *readings);
/* Starts the readings from 0. The trace still gets every call. */
void totals_restart(struct function *function, unsigned kinds);
/* Writes what is new to the trace; at the end, with the time of the calls still under way. */
void totals_write(bool is_last);
void totals_retire(struct call_state *thread);
void totals_forked(void);

#endif
