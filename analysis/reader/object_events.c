/* The events of births, deaths and resizes, in both their packed and their plain form. */
#include "budget.h"
#include "events.h"
#include "failure.h"
#include "model/population.h"
#include "model/tape.h"
#include "unpack.h"

static size_t count_parts(const struct process *process)
{
	return process->sites->len + process->threads->len + g_hash_table_size(process->tags);
}

/*
 * While a tape plays, only the packets that add a site, a thread or a tag are unpacked, so that
 * those appear in their usual order. The checkpoint later replaces the figures that this books.
 * Other events read the process's work so far, so the tape has that for each packet.
 */
static enum unpacked unpack_or_skip(struct process *process, const struct packed *packed)
{
	struct tape *tape = process->model->tape;
	const size_t parts = count_parts(process);
	const bool is_skipped = tape_is_playing(tape) && !tape_number(tape, 0);
	const enum unpacked unpacked = is_skipped ? UNPACKED_WHOLE : unpack(process, packed);
	if (tape && !tape->is_playing)
		tape_number(tape, count_parts(process) != parts);
	if (tape)
		tape_bytes(tape, &process->trend.work, sizeof process->trend.work);
	return unpacked;
}

static void take_packed(struct event_state *state, const struct event *event)
{
	const struct packed_event *fields = &event->values.packed;
	struct process *process = event_process(state, event);
	const struct packed packed = {(const uint8_t *)fields->words.items, fields->length,
	                              fields->first_id, event->clock_offset};
	process->packed = true;
	if (state->refusal)
		return;
	if (fields->sequence < process->next_sequence ||
	    packed.length > fields->words.count * sizeof(uint64_t)) {
		process->contradictions++;
		return;
	}
	for (size_t i = 0; i < fields->words.count; i++)
		process->check += fields->words.items[i];
	process->missing_packets += fields->sequence - process->next_sequence;
	process->next_sequence = fields->sequence + 1;
	const enum unpacked unpacked =
	        packed.length ? unpack_or_skip(process, &packed) : UNPACKED_WHOLE;
	process->contradictions += unpacked != UNPACKED_WHOLE;
	if (unpacked == UNPACKED_OVERSIZED)
		fail(&state->refusal,
		     "the trace is damaged: a packed event claims more births than gclife ever "
		     "writes. The limit is %d in one record, and %d in one event",
		     UNPACK_MOST_IN_RECORD, UNPACK_MOST_IN_EVENT);
	else
		budget_holds(state->model, &state->refusal);
}

/* A session may have both kinds of event, and then the packed ones are counted. */
static struct process *plain_process_of(struct event_state *state, const struct event *event)
{
	struct process *process = event_process(state, event);
	return process->packed ? NULL : process;
}

static void take_instance(struct event_state *state, const struct event *event)
{
	const struct object_instance_event *fields = &event->values.object_instance;
	struct process *process = plain_process_of(state, event);
	if (!process)
		return;
	tape_spoil(state->model->tape); /* plain events cost as much to read with a tape */
	struct site *site = process_site(process, fields->site_id);
	if (!site) { /* the session did not enable gclife:site */
		site = process_add_site(process, fields->site_id);
		struct site_description description = blank_description;
		site->type = description.noted_type =
		        model_text(state->model, fields->object_class);
		description.place = model_text(state->model, fields->site);
		site_describe(site, &description);
		process->lacks_sites = true;
	}
	process->check += wire_check(fields->site_id, fields->size);
	population_add(process->population,
	               &(struct births){fields->object_id, 1, fields->size, event->time, site,
	                                process_thread(process, (uint32_t)fields->thread),
	                                process_tag(process, fields->tag)});
}

static void take_destroy(struct event_state *state, const struct event *event)
{
	const struct object_destroy_event *fields = &event->values.object_destroy;
	struct process *process = plain_process_of(state, event);
	if (process && fields->cause == WIRE_CAUSE_FREED)
		population_freed(process->population, fields->object_id, event->time);
	else if (process)
		population_died(process->population, fields->object_id, 1);
}

static void take_resize(struct event_state *state, const struct event *event)
{
	const struct object_resize_event *fields = &event->values.object_resize;
	struct process *process = plain_process_of(state, event);
	if (!process)
		return;
	process->check += wire_check(fields->site_id, fields->size);
	population_resized(process->population, fields->object_id, fields->size);
}

const struct event_type object_events[] = {
        EVENT_TYPE(packed, take_packed),
        EVENT_TYPE(object_instance, take_instance),
        EVENT_TYPE(object_destroy, take_destroy),
        EVENT_TYPE(object_resize, take_resize),
        {0},
};
