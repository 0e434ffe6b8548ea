/* The events about memory and descriptors outside libgc's heap. */
#include "events.h"
#include "model/resident.h"

static void take_memory(struct event_state *state, const struct event *event)
{
	struct memory_sample sample = MEMORY_SAMPLE_OF(&event->values.memory);
	sample.time += event->clock_offset;
	resident_add(event_process(state, event), &sample);
}

/* Only the worst moment of each site is kept. */
static void take_backlog(struct event_state *state, const struct event *event)
{
	const struct backlog_event *fields = &event->values.backlog;
	struct process *process = event_process(state, event);
	const struct finalizer_backlog found = {process_site(process, fields->site_id), fields->objects,
	                              fields->malloc_bytes, fields->descriptors, event->time};
	FOR_EACH_ITEM (struct finalizer_backlog, known, process->backlogs) {
		if (known->site != found.site)
			continue;
		if (found.malloc_bytes > known->malloc_bytes ||
		    found.descriptors > known->descriptors)
			*known = found;
		return;
	}
	g_array_append_val(process->backlogs, found);
}

const struct event_type memory_events[] = {
        EVENT_TYPE(memory, take_memory),
        EVENT_TYPE(backlog, take_backlog),
        {0},
};
