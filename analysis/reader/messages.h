/* Takes babeltrace2's messages apart into the plain values of events.h. */
#ifndef GCLIFE_MESSAGES_H
#define GCLIFE_MESSAGES_H

#include "events.h"
#include "traces.h"

#include <babeltrace2/babeltrace.h>

struct messages {
	struct event_state state;
	const struct reader_extension *const *extensions; /* the list ends with null */
	GHashTable *classes;                              /* what is known of each class of event */
	GPtrArray *traces;                                /* those that have had an event */
	GArray *words;
	uint64_t time;   /* of the last event that was read */
	uint64_t at;     /* when that happened, if the recorder wrote it later; or else 0 */
	uint64_t latest; /* of the last event or end of a packet */
	/* May be null. By a trace's folder, the struct time_range whose records are read. */
	GHashTable *windows;
};

void messages_start(struct messages *messages, struct model *model,
                    const struct reader_extension *const *extensions);
void messages_take(struct messages *messages, const bt_message *message);
/* Lets go of babeltrace2's objects, between one graph and the next. */
void messages_forget_traces(struct messages *messages);
void messages_clear(struct messages *messages);

#endif
