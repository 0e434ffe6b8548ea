/* What each event of a trace means for the model. It knows the fields by name, and no babeltrace.
 */
#ifndef GCLIFE_EVENTS_H
#define GCLIFE_EVENTS_H

#include "model/model.h"

enum { MAX_EVENT_FIELDS = 20 };

/* A field's value, in whichever of these its type has. The others are 0 and "". */
struct value {
	uint64_t number; /* for an array, its length */
	const char *text;
	const uint64_t *words;
};

/* What LTTng added to an event. They are those of the thread that wrote it. */
struct contexts {
	uint32_t pid, thread; /* vpid and vtid; 0 where the session did not ask for them */
	size_t counter_count;
	/* Such as "perf_thread_page_fault". The texts last as long as the model. */
	const char *const *counter_names;
	const uint64_t *counters;
};

struct event {
	const char *machine; /* the host name of the trace; may be empty */
	unsigned trace;      /* tells the CTF traces apart, from 1 */
	struct contexts contexts;
	uint64_t time;         /* nanoseconds since 1970 */
	uint64_t clock_offset; /* what that adds to the process's monotonic clock */
	struct value values[MAX_EVENT_FIELDS];
};

struct event_state {
	struct model *model;
	GHashTable *nit_objects, *nit_classes;
	GError *refusal; /* set when the trace cannot be read at all */
};

struct event_type {
	const char *name;
	void (*take)(struct event_state *state, const struct event *event);
	/*
	 * Each field's name follows its type: n for a number, t for a text, w for words. A capital
	 * is for one that older traces lack.
	 */
	const char *fields[MAX_EVENT_FIELDS];
};

/* Within a function that takes an event, by the index of the field. The text lasts. */
#define NUMBER(field) (event->values[field].number)
#define TEXT(field) model_text(state->model, event->values[field].text)

/* For an event whose first field is its process. */
static inline struct process *event_process(struct event_state *state, const struct event *event)
{
	return model_process(state->model, event->values[0].number, event->time);
}

/* Null for an event that is none of ours. */
const struct event_type *event_type_named(const char *name);
void event_state_clear(struct event_state *state);

/* Tables that end in a row without a name. */
extern const struct event_type collector_event_types[], heap_event_types[];
extern const struct event_type call_event_types[], profile_event_types[];

/* nit_events.c */
void take_nit_instance(struct event_state *state, const struct event *event);
void take_nit_destroy(struct event_state *state, const struct event *event);

#endif
