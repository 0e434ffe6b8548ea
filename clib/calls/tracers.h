/*
 * The tracers, which receive events. Each has a numbered seat, and a set of tracers is a bit mask
 * of seats. The LTTng tracer and the USDT tracer have the first two seats. The tracers are asked
 * whether they want an event before it is built.
 */
#ifndef GCLIFE_TRACERS_H
#define GCLIFE_TRACERS_H

#include "lttng_tracer.h"
#include "usdt.h"

enum { TRACER_LTTNG = 1, TRACER_USDT = 2, TRACERS_BUILT_IN = 3 };

/* The tracers that receive the events for which no pattern names a tracer. */
extern HIDDEN _Atomic unsigned tracers_general;

unsigned tracers_named(const char *name);
/* Returns those of the tracers in `among` that want the event. */
unsigned tracers_ask(unsigned among, enum gclife_point point, uint32_t thread);
/* Gives the event to the tracers in `to`, except those that were added after the time `since`. */
void tracers_give(unsigned to, const struct gclife_event *event, uint64_t since);

/* These two do the same for calls, with a fast path for the LTTng tracer. */

static inline unsigned tracers_ask_call(unsigned among, uint32_t thread, enum gclife_kind kind)
{
	const unsigned others =
	        among & ~(unsigned)(usdt_takes_calls() ? TRACER_LTTNG : TRACERS_BUILT_IN);
	return (among & TRACER_LTTNG && lttng_tracer_takes_call(kind) ? TRACER_LTTNG : 0U) |
	       (others ? tracers_ask(others, GCLIFE_ON_CALL, thread) : 0);
}

static inline void tracers_give_call(unsigned to, const struct gclife_call *call, uint64_t since)
{
	if (to & TRACER_LTTNG)
		lttng_tracer_call(NULL, call);
	if (to > TRACER_LTTNG)
		tracers_give(to & ~(unsigned)TRACER_LTTNG, &call->event, since);
}

/* These need the records lock. tracers_add() returns 1, or GCLIFE_NO_ROOM. */
long tracers_add(const struct gclife_tracer *tracer);
void tracers_forked(void);

#endif
