/*
 * An event of a trace as plain values, and the functions that take events into the model. Nothing
 * here depends on babeltrace2.
 */
#ifndef GCLIFE_EVENTS_H
#define GCLIFE_EVENTS_H

#include "event_fields.h"
#include "model/model.h"

/* The contexts that LTTng added to an event. They describe the thread that wrote it. */
struct contexts {
	uint32_t pid, thread; /* vpid and vtid; 0 if the session did not ask for them */
	size_t counter_count;
	/* Names such as "perf_thread_page_fault". They last as long as the model. */
	const char *const *counter_names;
	const uint64_t *counters;
};

struct event {
	const char *machine; /* the host name of the trace; may be empty */
	unsigned trace;      /* numbers the CTF traces, from 1 */
	struct contexts contexts;
	uint64_t time;         /* nanoseconds since 1970 */
	uint64_t clock_offset; /* add this to the process's monotonic clock to get such a time */
	struct event_values values; /* its texts and words last only until the next event */
};

struct event_state {
	struct model *model;
	struct process_filter *filter; /* may be null */
	GHashTable *nit_objects, *nit_classes;
	bool has_joining_snapshot; /* one from outside has come, so processes are matched by pid */
	struct symbols *symbols;   /* null until site_merging.c needs it */
	bool has_merged_too_much;  /* a reason for `refusal`; see site_merging.h */
	GError *refusal;           /* set when the trace cannot be read at all */
};

/* How to read the events of one name. A list of these ends with one that has no name. */
struct event_type {
	const char *name;
	const struct event_field *(*fields)(void);
	void (*take)(struct event_state *state, const struct event *event);
};

/* The struct event_type for an event of GCLIFE_EVENTS. */
#define EVENT_TYPE(name, take)                                                                     \
	{                                                                                          \
		"gclife:" #name, name##_fields, take                                               \
	}

/* A higher folder gives the reader one of these to have more of a trace read and checked. */
struct reader_extension {
	const struct event_type *types;
	const struct process_check *checks; /* may be null; see process_audit.h */
	/* This runs for each process when the whole trace has been read. It may be null. */
	void (*finish)(struct process *process);
};

/* Returns null if the event is of no interest. The list of extensions ends with null. */
const struct event_type *event_type_named(const struct reader_extension *const *extensions,
                                          const char *name);
void event_state_clear(struct event_state *state);

/* The process that wrote an event of GCLIFE_EVENTS. It is added to the model if it is new. */
static inline struct process *event_process(struct event_state *state, const struct event *event)
{
	return model_process(state->model, event->values.process, event->time);
}

/* The reader's own lists, each from the file of that name. */
extern const struct event_type process_events[], object_events[], collector_events[],
        found_events[], overhead_events[], memory_events[], nit_events[];

#endif
