/* The babeltrace2 graph: a CTF source for each trace, a muxer that orders them by time, and us. */
#ifndef GCLIFE_GRAPH_H
#define GCLIFE_GRAPH_H

#include "traces.h"

#include <babeltrace2/babeltrace.h>
#include <stdbool.h>

struct survey {
	struct time_range span;   /* from the first stream's begin to the last one's end */
	struct time_range common; /* what all streams cover */
};

/* Opens a trace, and reads no event. It fails without streams, or if graph_run() would. */
bool graph_survey(const char *trace, struct survey *survey, GError **error);

/* Gives false to stop. */
typedef bool graph_consumer(const bt_message *const *batch, uint64_t count, void *data);

/* It also fails, after all else has been read, if a stream could not be read to its end. */
bool graph_run(const GPtrArray *traces, graph_consumer *consume, void *data, GError **error);

/* Takes the error that babeltrace2 has just had, and gives false. */
bool graph_fail(GError **error);

/* Whether we are within babeltrace2, and not back in the consumer. Safe in a signal handler. */
bool graph_is_decoding(void);

#endif
