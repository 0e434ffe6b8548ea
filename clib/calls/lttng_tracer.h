/* The built-in tracer that writes events to the LTTng trace. */
#ifndef GCLIFE_LTTNG_TRACER_H
#define GCLIFE_LTTNG_TRACER_H

#include "call_state.h"

extern HIDDEN const struct gclife_tracer lttng_tracer;

/*
 * The switches that say whether a session wants packed calls and plain calls. Each pointer changes
 * once, after a provider has started.
 */
struct call_switches {
	const volatile int *_Atomic packed, *_Atomic plain;
};

extern HIDDEN struct call_switches lttng_switches;

bool lttng_tracer_takes_call(enum gclife_kind kind);
/* Writes a call or a return. The thread's state must be marked busy. */
void lttng_tracer_call(void *unused, const struct gclife_call *call);
/* Enables the events for the spawns and exits of threads. They are wanted once calls are traced. */
void lttng_tracer_follow_threads(void);

#endif
