/* Copies gclife's events, with their numbers, texts and words, into the filter's own stream. */
#ifndef GCLIFE_EVENT_COPY_H
#define GCLIFE_EVENT_COPY_H

#include <babeltrace2/babeltrace.h>

bt_event_class *event_copy_class(const bt_event_class *class, bt_stream_class *stream);
/* `payload` must belong to an event of a class that event_copy_class() made. */
void event_copy_payload(const bt_event *event, bt_field *payload);

#endif
