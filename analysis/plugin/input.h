/* The filter and the sink each have an input port, whose messages they read into a model. */
#ifndef GCLIFE_INPUT_H
#define GCLIFE_INPUT_H

#include "reader/messages.h"

#define INPUT_PORT "in"

struct input {
	bt_self_component *component;
	bt_message_iterator *iterator;
	struct model *model;
	struct messages messages;
	GHashTable *checked; /* the folders whose seals have been checked */
};

void input_start(struct input *input, bt_self_component *component,
                 const struct interests *interests);
void input_clear(struct input *input);

/*
 * Passes the next batch of messages to `take`, which owns each message and must call
 * messages_take() for it. After the last message, this function audits the model.
 */
bt_message_iterator_next_status
input_read(struct input *input, void (*take)(void *data, const bt_message *message), void *data);

/* Adds a cause to the error that babeltrace2 will show, and returns false. */
bool input_fail(bt_self_component *component, const char *message);

/* Returns nanoseconds since 1970, or 0 for a message that has no time. */
uint64_t message_time(const bt_message *message);

#endif
