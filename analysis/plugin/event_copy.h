/* Copies of gclife's events: their numbers, texts and words, without `at_ns`. */
#ifndef GCLIFE_EVENT_COPY_H
#define GCLIFE_EVENT_COPY_H

#include <babeltrace2/babeltrace.h>

bt_event_class *event_copy_class(const bt_event_class *class, bt_stream_class *stream);
/* Into an event of such a class. */
void event_copy_payload(const bt_event *event, bt_field *payload);

#endif
