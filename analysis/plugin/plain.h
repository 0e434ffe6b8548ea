/* The stream of plain events that the filter adds, in a trace of its own. */
#ifndef GCLIFE_PLAIN_H
#define GCLIFE_PLAIN_H

#include "reader/events.h"

#include <babeltrace2/babeltrace.h>

/* The events that the filter writes. PLAIN_ENTRY and PLAIN_EXIT are those of LTTng's profiler. */
enum plain_event {
	PLAIN_INSTANCE,
	PLAIN_DESTROY,
	PLAIN_RESIZE,
	PLAIN_CALL,
	PLAIN_RETURN,
	PLAIN_ENTRY,
	PLAIN_EXIT,
	PLAIN_CAVEAT,
	PLAIN_EVENTS
};

struct plain {
	bt_self_message_iterator *iterator;
	GQueue *out; /* gets the messages */
	bt_event_class *classes[PLAIN_EVENTS];
	struct event_field *fields[PLAIN_EVENTS];
	GHashTable *copies; /* maps each of the source's event classes to our copy */
	bt_stream *stream;
	bt_packet *packet; /* null before the first event */
	unsigned in_packet;
};

void plain_start(struct plain *plain, bt_self_message_iterator *iterator, GQueue *out);
/*
 * Each event's time must be at least the previous one's. The process may be null, and the thread
 * may be 0. This function fills in the field `process`.
 */
void plain_write(struct plain *plain, enum plain_event event, uint64_t time,
                 const struct process *process, uint32_t thread, struct event_values *values);
/* Writes a copy of one of gclife's events at a new time, and releases the message. */
void plain_move(struct plain *plain, const bt_message *message, uint64_t time,
                const struct process *process);
void plain_end(struct plain *plain, uint64_t time);
void plain_clear(struct plain *plain);

#endif
