/* The stream of plain events that the filter adds, in a trace of its own. */
#ifndef GCLIFE_PLAIN_H
#define GCLIFE_PLAIN_H

#include "reader/events.h"

#include <babeltrace2/babeltrace.h>

/* plain.c has the fields of each. */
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
	GHashTable *copies; /* our class for each of the source's */
	bt_stream *stream;
	bt_packet *packet; /* null before the first event */
	unsigned in_packet;
};

void plain_start(struct plain *plain, bt_self_message_iterator *iterator, GQueue *out);
/* Times must not fall. The process may be null, and the thread 0. */
void plain_write(struct plain *plain, enum plain_event event, uint64_t time,
                 const struct process *process, uint32_t thread, struct event_values *values);
/* Writes a copy of one of gclife's events, and drops the message. */
void plain_move(struct plain *plain, const bt_message *message, uint64_t time,
                const struct process *process);
void plain_end(struct plain *plain, uint64_t time);
void plain_clear(struct plain *plain);

#endif
