/* Where the fields that events.h names lie in a class of babeltrace2's events, and their values. */
#ifndef GCLIFE_EVENT_LAYOUT_H
#define GCLIFE_EVENT_LAYOUT_H

#include "events.h"

#include <babeltrace2/babeltrace.h>

struct event_layout {
	const struct event_type *type; /* null for an event that is passed over */
	uint64_t members[MAX_EVENT_FIELDS];
	const char *machine;
	uint64_t pid, thread; /* members of the context, as the counters are */
	uint64_t at; /* the member with the time of a record that the recorder wrote later */
	size_t counter_count;
	uint64_t *counter_members, *counters;
	const char **counter_names;
};

/* For the class of this event. One of ours that lacks a field becomes a problem of the model's. */
struct event_layout *event_layout_new(struct model *model, const bt_event *source);
void event_layout_free(struct event_layout *layout);
/*
 * Fills in the machine, the contexts and the values, whose array goes into `words`. Gives the
 * field at_ns, or 0. The layout must have a type.
 */
uint64_t event_layout_read(const struct event_layout *layout, const bt_event *source, GArray *words,
                           struct event *event);

#endif
