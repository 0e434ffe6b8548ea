/* The events that describe a process, and those that give names to its modules, stacks and sites.
 */
#include "events.h"
#include "failure.h"
#include "format/stacked_sites.h"
#include "format/wire.h"
#include "model/found.h"
#include "model/places.h"
#include "model/population.h"
#include "site_merging.h"

/*
 * A snapshot that is taken from outside during a recording has an identity of its own, and may come
 * before or after the runtime's first record. Returns the process that the two share, or null.
 */
static struct process *counterpart_of(const struct model *model, const struct event *event)
{
	const struct process_start_event *fields = &event->values.process_start;
	for (unsigned i = model->processes->len; i-- > 0;) {
		struct process *process = model->processes->pdata[i];
		if (process->pid != (int32_t)fields->pid)
			continue;
		if (fields->flags & WIRE_START_JOINS)
			return process;
		/* If the runtime has seen every birth but the snapshot had objects, an exec came
		 * between. */
		return process->found && process->start_flags & WIRE_START_JOINS &&
		                       (fields->flags & WIRE_START_LATE ||
		                        !process->found->latest->len)
		               ? process
		               : NULL;
	}
	return NULL;
}

/* A summary has copies of a process's names, so the events that follow it may repeat them. */
static bool is_known_from_summary(const struct event_state *state, const struct event *event)
{
	const struct process *process = g_hash_table_lookup(
	        state->model->processes_by_identity, GSIZE_TO_POINTER(event->values.process));
	return process && process->summaries;
}

static void take_start(struct event_state *state, const struct event *event)
{
	const struct process_start_event *fields = &event->values.process_start;
	if (fields->version > WIRE_VERSION && !state->refusal)
		fail(&state->refusal,
		     "the trace has format version %" G_GUINT64_FORMAT
		     ", and this gclife reads up to %d; use a newer gclife",
		     fields->version, WIRE_VERSION);
	if (is_known_from_summary(state, event) && event_process(state, event)->started)
		return;
	struct process *counterpart =
	        fields->flags & WIRE_START_JOINS || state->has_joining_snapshot
	                ? counterpart_of(state->model, event)
	                : NULL;
	state->has_joining_snapshot |= (fields->flags & WIRE_START_JOINS) != 0;
	if (counterpart)
		model_add_alias(counterpart, event->values.process);
	/* What joins a recording without being a snapshot is the samples of memory from `attach`.
	 */
	if (fields->flags & WIRE_START_JOINS && !(fields->flags & WIRE_START_OUTSIDE))
		return;
	struct process *process = event_process(state, event);
	if (fields->flags & WIRE_START_OUTSIDE)
		found_begin(process);
	if (counterpart && fields->flags & WIRE_START_OUTSIDE)
		return;
	if (process->found)
		process->found->is_alone = fields->flags & WIRE_START_OUTSIDE;
	process->contradictions += process->started && !counterpart;
	process->ended &= !counterpart;
	process->started = true;
	process->pid = (int32_t)fields->pid;
	process->machine = event->machine;
	process->program = model_text(state->model, fields->program);
	process->deaths = model_text(state->model, fields->deaths);
	process->sample = fields->sample;
	process->check += process->sample;
	process->first_id = fields->first_id;
	process->recorder = fields->recorder;
	process->start_flags = (uint32_t)fields->flags;
}

static void take_end(struct event_state *state, const struct event *event)
{
	const struct process_end_event *fields = &event->values.process_end;
	struct process *process = event_process(state, event);
	process->ended = !(fields->flags & WIRE_END_WITHDRAWN);
	process->claimed_born = fields->born;
	process->claimed_gone = fields->gone;
	process->claimed_check = fields->check;
	process->unrecorded = fields->lost;
	process->end_flags = (uint32_t)fields->flags;
	if (!(process->end_flags & (WIRE_END_PROVISIONAL | WIRE_END_WITHDRAWN)))
		population_close(process->population);
}

static void take_module(struct event_state *state, const struct event *event)
{
	const struct module_event *fields = &event->values.module;
	/* The path is used to open the file, so it is not made valid UTF-8 as other texts are. */
	const char *path = g_string_chunk_insert_const(state->model->texts, fields->path);
	struct module module = {path,           model_text(state->model, fields->build_id),
	                        fields->start,  fields->end,
	                        fields->bias,   event->time,
	                        fields->digest, .process = event->values.process};
	struct process *process = event_process(state, event);
	const struct module *known = process_frame(process, module.start).module;
	if (!(process->summaries && known && known->path == path && known->bias == module.bias))
		g_ptr_array_add(process->modules, g_memdup2(&module, sizeof module));
}

/*
 * A stack counts as truncated if it ends in code that belongs to no file, such as a JIT compiler's
 * output.
 */
static struct stack add_stack(struct process *process, const struct words *frames,
                              bool is_truncated)
{
	const size_t depth = frames->count;
	const bool has_places = depth && wire_frame_is_place(frames->items[0]);
	g_autofree uint64_t *adopted =
	        has_places ? g_memdup2(frames->items, depth * sizeof *frames->items) : NULL;
	if (adopted)
		places_adopt(process, adopted, depth);
	const bool ends_nowhere = depth && !wire_frame_is_place(frames->items[depth - 1]) &&
	                          !process_frame(process, frames->items[depth - 1]).module;
	return (struct stack){stack_tree_add(process, 0, adopted ? adopted : frames->items, depth),
	                      true, is_truncated || ends_nowhere};
}

static void take_place(struct event_state *state, const struct event *event)
{
	const struct place_event *fields = &event->values.place;
	const struct location place = {model_text(state->model, fields->function),
	                               *fields->file ? model_text(state->model, fields->file)
	                                             : NULL,
	                               (int)fields->line,
	                               "",
	                               .role = fields->library ? ROLE_LIBRARY : ROLE_OWN,
	                               .is_interpreted = true};
	places_add(event_process(state, event), (uint32_t)fields->place_id, &place);
}

static void take_stack(struct event_state *state, const struct event *event)
{
	const struct stack_event *fields = &event->values.stack;
	struct process *process = event_process(state, event);
	if (!process_stack(process, fields->stack_id).is_known)
		process_set_stack(process, fields->stack_id,
		                  add_stack(process, &fields->frames, fields->truncated));
}

static struct site_description description_of(struct process *process,
                                              const struct site_event *fields)
{
	struct model *model = process->model;
	g_autofree char *place = fields->caller ? NULL
	                                        : g_strdup_printf("%s:%" G_GUINT64_FORMAT,
	                                                          fields->file, fields->line);
	return (struct site_description){
	        .noted_type = model_text(model, fields->type),
	        .function = model_text(model, fields->function),
	        .host = model_text(model, fields->host),
	        .source = model_text(model, fields->source),
	        .type_source = model_text(model, fields->type_source),
	        .place = place ? model_text(model, place) : "",
	        .inner = model_text(model, fields->inner),
	        .inner_function = model_text(model, fields->inner_function),
	        .header = blank_description.header,
	        .caller = process_frame(process, fields->caller),
	        .callers = fields->callers.count ? add_stack(process, &fields->callers, false)
	                                         : (struct stack){0}};
}

static void take_site(struct event_state *state, const struct event *event)
{
	const struct site_event *fields = &event->values.site;
	struct process *process = event_process(state, event);
	if (process->summaries && process_site(process, fields->site_id))
		return;
	const struct site_description description = description_of(process, fields);
	struct site wanted = {.process = process,
	                      .id = fields->site_id,
	                      .description = process_description(process, &description),
	                      .stack = process_stack(process, fields->stack_id),
	                      .usual_size = fields->usual_size,
	                      .is_scanned = fields->scanned};
	site_add_or_merge(state, &wanted);
	process->check += wire_check(fields->site_id, fields->usual_size);
	process->contradictions += fields->stack_id && !wanted.stack.is_known &&
	                           state->model->interests.merging != MERGE_ALL;
}

static void add_stacked_site(struct event_state *state, const struct stacked_site *entry,
                             struct site *like)
{
	struct process *process = like->process;
	process->check += wire_check(entry->site_id, like->usual_size);
	if (process->model->interests.merging == MERGE_ALL) {
		id_map_set(&process->sites_by_id, entry->site_id, GPOINTER_TO_SIZE(like));
		return;
	}
	if (!process_stack(process, entry->stack_id).is_known)
		process_set_stack(process, entry->stack_id,
		                  add_stack(process, &(struct words){entry->frames, entry->depth},
		                            entry->is_truncated));
	struct site_description description = *like->description;
	description.header = blank_description.header;
	description.callers = (struct stack){0};
	site_add_or_merge(state,
	                  &(struct site){.process = process,
	                                 .id = entry->site_id,
	                                 .description = process_description(process, &description),
	                                 .stack = process_stack(process, entry->stack_id),
	                                 .usual_size = like->usual_size,
	                                 .is_scanned = like->is_scanned});
}

static void take_stacked_sites(struct event_state *state, const struct event *event)
{
	const struct stacked_sites_event *fields = &event->values.stacked_sites;
	struct process *process = event_process(state, event);
	struct stacked_context context = {0};
	struct stacked_site entry;
	const uint8_t *at = (const uint8_t *)fields->words.items;
	const size_t length = MIN(fields->length, fields->words.count * sizeof(uint64_t));
	for (const uint8_t *end = length ? at + length : at; at != end;) {
		struct site *like = stacked_get(&context, &at, end, &entry)
		                            ? process_site(process, entry.like_id)
		                            : NULL;
		if (!like) {
			process->contradictions++;
			return;
		}
		add_stacked_site(state, &entry, like);
	}
}

#define WHERE_CLASSES_MIX                                                                          \
	"Some places make objects of more than one class. Those are counted under the place, and " \
	"not under their classes; 'gclife c++ --trace' tells them apart."

static void take_header(struct event_state *state, const struct event *event)
{
	const struct header_event *fields = &event->values.header;
	struct site *site = process_site(event_process(state, event), fields->site_id);
	if (!site || !site_may_get_header(state, site))
		return;
	if (!fields->word && *site->description->header.class_name)
		model_say(state->model->notes, "%s", WHERE_CLASSES_MIX);
	struct site_description description = *site->description;
	description.header =
	        (struct site_header){fields->word, model_text(state->model, fields->class_name)};
	site_describe(site, &description);
	site->names = &no_names;
	if (site->focus != SITE_UNJUDGED && state->model->interests.is_in_focus &&
	    state->model->interests.is_in_focus(site) != (site->focus == SITE_COUNTED))
		model_say(state->model->problems,
		          "The type of some objects was known only after they had been counted, so "
		          "--focus has them wrong. Focus on their line or function instead.");
}

static void take_note(struct event_state *state, const struct event *event)
{
	model_say(state->model->notes, "%s", event->values.note.text);
}

static void take_thread_name(struct event_state *state, const struct event *event)
{
	const struct thread_name_event *fields = &event->values.thread_name;
	process_thread(event_process(state, event), (uint32_t)fields->thread)->name =
	        *fields->name ? model_text(state->model, fields->name) : NULL;
}

static void take_recording_end(struct event_state *state, const struct event *event)
{
	const struct recording_end_event *fields = &event->values.recording_end;
	struct model *model = state->model;
	if (!g_hash_table_add(model->ended, GSIZE_TO_POINTER(event->values.process)))
		return;
	model->final_counts.born += fields->born;
	model->final_counts.gone += fields->gone;
	model->recording_flags |= (uint32_t)fields->flags;
}

/* A caveat says what the plugin found wrong with the trace that it converted. */
static void take_caveat(struct event_state *state, const struct event *event)
{
	const struct caveat_event *fields = &event->values.caveat;
	static const char lead[] = "INCOMPLETE: ";
	if (g_str_has_prefix(fields->text, lead))
		model_say(state->model->problems, "%s", fields->text + strlen(lead));
}

const struct event_type process_events[] = {
        EVENT_TYPE(process_start, take_start),
        EVENT_TYPE(process_end, take_end),
        EVENT_TYPE(recording_end, take_recording_end),
        EVENT_TYPE(module, take_module),
        EVENT_TYPE(place, take_place),
        EVENT_TYPE(stack, take_stack),
        EVENT_TYPE(site, take_site),
        EVENT_TYPE(stacked_sites, take_stacked_sites),
        EVENT_TYPE(header, take_header),
        EVENT_TYPE(note, take_note),
        EVENT_TYPE(thread_name, take_thread_name),
        {"gclife:caveat", caveat_fields, take_caveat},
        {0},
};
