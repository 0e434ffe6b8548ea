/* Extends the reader to the events of function calls. */
#ifndef GCLIFE_CALL_EVENTS_H
#define GCLIFE_CALL_EVENTS_H

#include "calls.h"
#include "reader/process_audit.h"

/* The first reads the events of gclife's runtime, and the second those of LTTng's own profiler. */
extern const struct reader_extension calls_extension, profile_extension;
extern const struct process_check call_checks[];

/* Copies an event's counters, such as page faults, into a thread's readings. */
void read_counters(struct model *model, const struct contexts *contexts, struct cost *at);

#endif
