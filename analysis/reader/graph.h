/*
 * Builds and runs the babeltrace2 graph. It has a CTF source for each trace, a muxer that orders
 * their messages by time, and a sink that calls our code.
 */
#ifndef GCLIFE_GRAPH_H
#define GCLIFE_GRAPH_H

#include "traces.h"

#include <babeltrace2/babeltrace.h>
#include <stdbool.h>

struct survey {
	struct time_range span;   /* from the earliest stream's start to the latest one's end */
	struct time_range common; /* the time that all the streams cover */
};

/*
 * Finds a trace's times without reading its events. It fails if the trace has no streams, or if
 * graph_run() could not open it.
 */
bool graph_survey(const char *trace, struct survey *survey, GError **error);

/* A consumer returns false to stop the graph. */
typedef bool graph_consumer(const bt_message *const *batch, uint64_t count, void *data);

/* If one stream cannot be read to its end, this reads the others first and then fails. */
bool graph_run(const GPtrArray *traces, graph_consumer *consume, void *data, GError **error);

/* Moves babeltrace2's current error into `error`, and returns false. */
bool graph_fail(GError **error);

/*
 * Whether babeltrace2's code is running, rather than the consumer. This is safe in a signal
 * handler.
 */
bool graph_is_decoding(void);

#endif
