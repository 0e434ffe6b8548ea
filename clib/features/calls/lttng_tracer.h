/* The tracer that writes to the trace. */
#ifndef GCLIFE_LTTNG_TRACER_H
#define GCLIFE_LTTNG_TRACER_H

#include "call_state.h"

extern HIDDEN const struct gclife_tracer lttng_tracer;

bool lttng_tracer_takes_call(enum gclife_kind kind);
/* The thread must be busy. */
void lttng_tracer_call(void *unused, const struct gclife_call *call);
/* Threads are of interest once calls are. */
void lttng_tracer_follow_threads(void);

#endif
