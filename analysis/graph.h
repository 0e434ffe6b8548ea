/* The babeltrace2 graph: a CTF source for each trace, a muxer that orders them by time, and us. */
#ifndef GCLIFE_GRAPH_H
#define GCLIFE_GRAPH_H

#include <babeltrace2/babeltrace.h>
#include <glib.h>
#include <stdbool.h>

struct time_range {
	uint64_t begin, end; /* nanoseconds since 1970 */
};

/* Gives false to stop. */
typedef bool graph_consumer(const bt_message *const *batch, uint64_t count, void *data);

/* Fills `range`, unless it is null, before the first message. */
bool graph_run(const GPtrArray *traces, struct time_range *range, graph_consumer *consume,
               void *data, GError **error);

#endif
