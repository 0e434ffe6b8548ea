/* Turns babeltrace2's messages into the plain values of events.h, and hands them to the model. */
#ifndef GCLIFE_MESSAGES_H
#define GCLIFE_MESSAGES_H

#include "events.h"
#include "traces.h"

#include <babeltrace2/babeltrace.h>

struct messages {
	struct event_state state;
	const struct reader_extension *const *extensions; /* the list ends with null */
	GHashTable *classes;                              /* what is known of each class of event */
	/* The traces from which an event has been read. */
	GPtrArray *traces;
	GArray *words;
	uint64_t time;   /* of the last event that was read */
	uint64_t at;     /* when that event happened, if the recorder wrote it later; or 0 */
	uint64_t latest; /* the time of the last event or end of a packet */
	/* Maps a trace's folder to the struct time_range whose events are read. It may be null. */
	GHashTable *windows;
	GHashTable
	        *kept; /* maps the folder to its struct kept, if it has one. It may be null too */
};

void messages_start(struct messages *messages, struct model *model,
                    const struct reader_extension *const *extensions);
void messages_take(struct messages *messages, const bt_message *message);
/* Releases babeltrace2's objects. Call this between one graph and the next. */
void messages_forget_traces(struct messages *messages);
void messages_clear(struct messages *messages);

#endif
