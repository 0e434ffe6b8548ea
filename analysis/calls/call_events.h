/* What the events of gclife's runtime and those of LTTng's own profiler share. */
#ifndef GCLIFE_CALL_EVENTS_H
#define GCLIFE_CALL_EVENTS_H

#include "calls.h"
#include "reader/events.h"

/* Puts an event's counters, such as page faults, into a thread's readings. */
void read_counters(struct model *model, const struct contexts *contexts, struct cost *at);

#endif
