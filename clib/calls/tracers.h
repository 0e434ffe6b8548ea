/*
 * Who hears of events. Sets of tracers are masks of their seats; LTTng and the USDT probes have the
 * first two. Each is asked before an event is built.
 */
#ifndef GCLIFE_TRACERS_H
#define GCLIFE_TRACERS_H

#include "lttng_tracer.h"
#include "usdt.h"

enum { TRACER_LTTNG = 1, TRACER_USDT = 2, TRACERS_BUILT_IN = 3 };

/* Those that take what is not addressed to anyone. */
extern HIDDEN _Atomic unsigned tracers_general;

unsigned tracers_named(const char *name);
/* Those among them that want the event. */
unsigned tracers_ask(unsigned among, enum gclife_point point, uint32_t thread);
/* A tracer that came after `since` is passed over. */
void tracers_give(unsigned to, const struct gclife_event *event, uint64_t since);

/* The same for calls, where the way to LTTng is short. */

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

/* These need the records lock. The first gives 1 or GCLIFE_NO_ROOM. */
long tracers_add(const struct gclife_tracer *tracer);
void tracers_forked(void);

#endif
