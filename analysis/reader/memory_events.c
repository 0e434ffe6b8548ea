/* The events about memory and descriptors outside libgc's heap. */
#include "events.h"
#include "model/population.h"
#include "model/resident.h"

/* A sample neither makes a process known nor lengthens its run, unless that has no end. */
static void take_memory(struct event_state *state, const struct event *event)
{
	struct process *process = g_hash_table_lookup(state->model->processes_by_identity,
	                                              GSIZE_TO_POINTER(event->values.process));
	struct memory_sample sample = MEMORY_SAMPLE_OF(&event->values.memory);
	sample.time += event->clock_offset;
	if (process && !process->ended)
		process->last_time = MAX(process->last_time, sample.time);
	if (process)
		resident_add(process, &sample);
}

static struct finalizer_backlog *backlog_of(struct process *process, struct site *site,
                                            uint64_t time)
{
	GArray *all = process->backlogs;
	for (unsigned i = all->len;
	     i-- > 0 && g_array_index(all, struct finalizer_backlog, i).time == time;)
		if (g_array_index(all, struct finalizer_backlog, i).site == site)
			return &g_array_index(all, struct finalizer_backlog, i);
	g_array_append_vals(all, &(struct finalizer_backlog){site, .time = time}, 1);
	return &g_array_index(all, struct finalizer_backlog, all->len - 1);
}

static void take_backlog(struct event_state *state, const struct event *event)
{
	const struct backlog_event *fields = &event->values.backlog;
	struct process *process = event_process(state, event);
	const struct wire_waiting *objects = (const void *)fields->words.items;
	for (size_t i = 0; i < fields->words.count * sizeof(uint64_t) / sizeof *objects; i++) {
		struct site *site = NULL;
		population_look_up(process->population, objects[i].id, &site, &(uint64_t){0});
		struct finalizer_backlog *backlog =
		        backlog_of(process, site, fields->time_ns + event->clock_offset);
		backlog->objects += fields->weight;
		backlog->malloc_bytes += fields->weight * objects[i].malloc_bytes;
		backlog->descriptors += fields->weight * objects[i].descriptors;
	}
}

const struct event_type memory_events[] = {
        EVENT_TYPE(memory, take_memory),
        EVENT_TYPE(backlog, take_backlog),
        {0},
};
