/* The events of a snapshot from outside the process, but for its graph. */
#include "events.h"
#include "model/found.h"

static struct process *process_of_snapshot(struct event_state *state, const struct event *event)
{
	struct process *process = event_process(state, event);
	const bool is_expected = process->found && process->found->is_arriving;
	process->contradictions += !is_expected;
	return is_expected ? process : NULL;
}

static void take_found(struct event_state *state, const struct event *event)
{
	const struct found_event *fields = &event->values.found;
	struct process *process = process_of_snapshot(state, event);
	if (process)
		found_add(process, (uint32_t)fields->type_id,
		          &(struct found_type){.type = model_text(state->model, fields->type),
		                               .host = model_text(state->model, fields->host),
		                               .is_scanned = fields->scanned,
		                               .is_nameless = !fields->named},
		          fields->objects, fields->bytes);
}

static void take_survey(struct event_state *state, const struct event *event)
{
	const struct survey_event *fields = &event->values.survey;
	struct process *process = process_of_snapshot(state, event);
	if (!process)
		return;
	const struct heap_survey survey = {event->time,          fields->pause_ns,
	                                   fields->heap_size,    fields->unmapped_bytes,
	                                   fields->live_bytes,   fields->libgc_bytes,
	                                   fields->garbage_bytes};
	process->contradictions += !found_end(process, survey, fields->objects, fields->counts);
	process->found->doubts |= (uint32_t)fields->flags;
	process->ended |= process->found->is_alone;
}

const struct event_type found_events[] = {
        EVENT_TYPE(found, take_found),
        EVENT_TYPE(survey, take_survey),
        {0},
};
