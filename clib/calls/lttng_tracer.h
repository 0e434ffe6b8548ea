/* The tracer that writes to the trace. */
#ifndef GCLIFE_LTTNG_TRACER_H
#define GCLIFE_LTTNG_TRACER_H

#include "call_state.h"

extern HIDDEN const struct gclife_tracer lttng_tracer;

/* Of the two forms of calls. They change once, when there is a provider. */
struct call_switches {
	const volatile int *_Atomic packed, *_Atomic plain;
};

extern HIDDEN struct call_switches lttng_switches;

bool lttng_tracer_takes_call(enum gclife_kind kind);
/* The thread must be busy. */
void lttng_tracer_call(void *unused, const struct gclife_call *call);
/* Threads are of interest once calls are. */
void lttng_tracer_follow_threads(void);

#endif
