/* The events of the traces in tests/traces, as the reader hands them on. */
#ifndef GCLIFE_STORED_H
#define GCLIFE_STORED_H

#include "reader/events.h"

struct stored_event {
	const struct event_type *type;
	struct event event;
};

/*
 * Returns an array of struct stored_event for each trace. Paths are removed, so no file is opened.
 */
const GPtrArray *stored_traces(void);

#endif
