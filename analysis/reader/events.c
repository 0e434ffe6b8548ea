#include "events.h"

#include "budget.h"
#include "failure.h"
#include "model/finalizer_cycles.h"
#include "model/population.h"
#include "unpack.h"

/* The first field of each of gclife's events. */
static void take_start(struct event_state *state, const struct event *event)
{
	enum { FORMAT = 1, PID, PROGRAM, DEATHS, SAMPLE, FLAGS, RECORDER };
	if (NUMBER(FORMAT) > WIRE_VERSION && !state->refusal)
		fail(&state->refusal,
		     "the trace has format version %" G_GUINT64_FORMAT
		     ", and this gclife reads up to %d; use a newer gclife",
		     NUMBER(FORMAT), WIRE_VERSION);
	struct process *process = event_process(state, event);
	process->contradictions += process->started;
	process->started = true;
	process->pid = (int32_t)NUMBER(PID);
	process->machine = event->machine;
	process->program = TEXT(PROGRAM);
	process->deaths = TEXT(DEATHS);
	process->sample = NUMBER(SAMPLE);
	process->check += process->sample;
	process->recorder = NUMBER(RECORDER);
	process->start_flags = (uint32_t)NUMBER(FLAGS);
}

static void take_end(struct event_state *state, const struct event *event)
{
	enum { BORN = 1, GONE, LOST, FLAGS, CHECK };
	struct process *process = event_process(state, event);
	process->ended = !(NUMBER(FLAGS) & WIRE_END_WITHDRAWN);
	process->claimed_born = NUMBER(BORN);
	process->claimed_gone = NUMBER(GONE);
	process->claimed_check = NUMBER(CHECK);
	process->unrecorded = NUMBER(LOST);
	process->end_flags = (uint32_t)NUMBER(FLAGS);
	if (!(process->end_flags & (WIRE_END_PROVISIONAL | WIRE_END_WITHDRAWN)))
		population_close(process->population);
}

static void take_module(struct event_state *state, const struct event *event)
{
	enum { PATH = 1, BUILD_ID, START, END, BIAS, DIGEST };
	/* The path is a file's, not text for a person, so its bytes stay. */
	const char *path =
	        g_string_chunk_insert_const(state->model->texts, event->values[PATH].text);
	struct module module = {path,         TEXT(BUILD_ID), NUMBER(START), NUMBER(END),
	                        NUMBER(BIAS), event->time,    NUMBER(DIGEST)};
	g_ptr_array_add(event_process(state, event)->modules, g_memdup2(&module, sizeof module));
}

/* One that ends in code of no file, as a JIT compiler makes, could not be followed further. */
static struct stack *stack_new(const struct process *process, const struct value *frames,
                               bool is_truncated)
{
	const size_t depth = frames->number;
	struct stack *stack = g_malloc(sizeof *stack + depth * sizeof *stack->addresses);
	*stack = (struct stack){
	        is_truncated || (depth && !process_frame(process, frames->words[depth - 1]).module),
	        process->modules->len, depth};
	for (size_t i = 0; i < depth; i++)
		stack->addresses[i] = frames->words[i];
	return stack;
}

static void take_stack(struct event_state *state, const struct event *event)
{
	enum { ID = 1, TRUNCATED, FRAMES };
	struct process *process = event_process(state, event);
	if (!g_hash_table_contains(process->stacks_by_id, GSIZE_TO_POINTER(NUMBER(ID))))
		g_hash_table_insert(process->stacks_by_id, GSIZE_TO_POINTER(NUMBER(ID)),
		                    stack_new(process, &event->values[FRAMES], NUMBER(TRUNCATED)));
}

static void take_site(struct event_state *state, const struct event *event)
{
	enum {
		ID = 1,
		TYPE,
		SOURCE,
		LINE,
		FUNCTION,
		HOST,
		CALLER,
		STACK,
		USUAL_SIZE,
		INNER,
		INNER_FUNCTION,
		CALLERS,
		SCANNED,
		SOURCE_MARK,
		TYPE_MARK
	};
	struct process *process = event_process(state, event);
	struct site *site = process_add_site(process, NUMBER(ID));
	g_autofree char *place =
	        g_strdup_printf("%s:%" G_GUINT64_FORMAT, event->values[SOURCE].text, NUMBER(LINE));
	site->type = site->noted_type = TEXT(TYPE);
	site->function = TEXT(FUNCTION);
	site->host = TEXT(HOST);
	site->place = NUMBER(CALLER) ? "" : model_text(state->model, place);
	site->caller = process_frame(process, NUMBER(CALLER));
	site->stack = g_hash_table_lookup(process->stacks_by_id, GSIZE_TO_POINTER(NUMBER(STACK)));
	site->inner = TEXT(INNER);
	site->inner_function = TEXT(INNER_FUNCTION);
	site->callers = NUMBER(CALLERS) ? stack_new(process, &event->values[CALLERS], false) : NULL;
	site->source = TEXT(SOURCE_MARK);
	site->type_source = TEXT(TYPE_MARK);
	site->is_scanned = NUMBER(SCANNED);
	site->usual_size = NUMBER(USUAL_SIZE);
	process->check += wire_check(NUMBER(ID), NUMBER(USUAL_SIZE));
	process->contradictions += NUMBER(STACK) && !site->stack;
}

#define WHERE_CLASSES_MIX                                                                          \
	"Some places make objects of more than one class. Those are counted under the place, and " \
	"not "                                                                                     \
	"under their classes; 'gclife c++ --trace' tells them apart."

static void take_header(struct event_state *state, const struct event *event)
{
	enum { SITE_ID = 1, WORD, CLASS_NAME };
	struct site *site = process_site(event_process(state, event), NUMBER(SITE_ID));
	if (!site)
		return;
	if (!NUMBER(WORD) && *site->header.class_name)
		model_say(state->model->notes, "%s", WHERE_CLASSES_MIX);
	site->header = (struct site_header){NUMBER(WORD), TEXT(CLASS_NAME)};
	site->names = (struct site_names){0};
	if (site->focus != SITE_UNJUDGED && state->model->interests.is_in_focus &&
	    state->model->interests.is_in_focus(site) != (site->focus == SITE_COUNTED))
		model_say(state->model->problems,
		          "The type of some objects was known only after they had been counted, so "
		          "--focus has them wrong. Focus on their line or function instead.");
}

static void take_note(struct event_state *state, const struct event *event)
{
	model_say(state->model->notes, "%s", event->values[1].text);
}

static void take_collection(struct event_state *state, const struct event *event)
{
	enum {
		ORDINAL = 1,
		START,
		PAUSE,
		DURATION,
		HEAP_SIZE,
		FREE_BYTES,
		CENSUS,
		PARTIAL,
		LAST_STOP,
		LAST_PAUSE
	};
	struct process *process = event_process(state, event);
	process->check += NUMBER(PAUSE) + NUMBER(HEAP_SIZE) + NUMBER(CENSUS);
	population_collected(
	        process->population,
	        (struct collection){.number = NUMBER(ORDINAL),
	                            .start = NUMBER(START) + event->clock_offset,
	                            .time = NUMBER(NUMBER(LAST_STOP) ? LAST_STOP : START) +
	                                    event->clock_offset,
	                            .pause = NUMBER(NUMBER(LAST_STOP) ? LAST_PAUSE : PAUSE),
	                            .duration = NUMBER(DURATION),
	                            .heap_size = NUMBER(HEAP_SIZE),
	                            .free_bytes = NUMBER(FREE_BYTES),
	                            .census = NUMBER(CENSUS),
	                            .is_partial = NUMBER(PARTIAL)});
}

static void take_sweep_end(struct event_state *state, const struct event *event)
{
	population_swept(event_process(state, event)->population);
}

static void take_pause(struct event_state *state, const struct event *event)
{
	enum { START = 1, PAUSE };
	population_paused(event_process(state, event)->population,
	                  NUMBER(START) + event->clock_offset, NUMBER(PAUSE));
}

static void take_cycles(struct event_state *state, const struct event *event)
{
	enum { SEARCH = 1, WORDS };
	finalizer_cycles_add(event_process(state, event), NUMBER(SEARCH),
	                     (const void *)event->values[WORDS].words,
	                     NUMBER(WORDS) * sizeof(uint64_t) / sizeof(struct wire_pinned));
}

static void take_recording_end(struct event_state *state, const struct event *event)
{
	enum { RECORDER, BORN, GONE, FLAGS };
	struct model *model = state->model;
	if (!g_hash_table_add(model->ended, GSIZE_TO_POINTER(NUMBER(RECORDER))))
		return;
	model->final_counts.born += NUMBER(BORN);
	model->final_counts.gone += NUMBER(GONE);
	model->recording_flags |= (uint32_t)NUMBER(FLAGS);
}

static void take_packed(struct event_state *state, const struct event *event)
{
	enum { SEQUENCE = 1, FIRST_ID, LENGTH, WORDS };
	struct process *process = event_process(state, event);
	const struct packed packed = {(const uint8_t *)event->values[WORDS].words, NUMBER(LENGTH),
	                              NUMBER(FIRST_ID), event->clock_offset};
	process->packed = true;
	if (state->refusal)
		return;
	if (NUMBER(SEQUENCE) < process->next_sequence ||
	    packed.length > NUMBER(WORDS) * sizeof(uint64_t)) {
		process->contradictions++;
		return;
	}
	for (size_t i = 0; i < NUMBER(WORDS); i++)
		process->check += event->values[WORDS].words[i];
	process->missing_packets += NUMBER(SEQUENCE) - process->next_sequence;
	process->next_sequence = NUMBER(SEQUENCE) + 1;
	const enum unpacked unpacked = packed.length ? unpack(process, &packed) : UNPACKED_WHOLE;
	process->contradictions += unpacked != UNPACKED_WHOLE;
	if (unpacked == UNPACKED_OVERSIZED)
		fail(&state->refusal,
		     "the trace is damaged: a packed event claims more births than gclife ever "
		     "writes. "
		     "The limit is %d in one record, and %d in one event",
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
	enum { ID = 1, SIZE, SITE_ID, THREAD, CLASS, SITE, TAG };
	struct process *process = plain_process_of(state, event);
	if (!process)
		return;
	struct site *site = process_site(process, NUMBER(SITE_ID));
	if (!site) { /* the session did not enable gclife:site */
		site = process_add_site(process, NUMBER(SITE_ID));
		site->type = site->noted_type = TEXT(CLASS);
		site->place = TEXT(SITE);
		process->lacks_sites = true;
	}
	process->check += wire_check(NUMBER(SITE_ID), NUMBER(SIZE));
	population_add(process->population,
	               &(struct births){NUMBER(ID), 1, NUMBER(SIZE), event->time, site,
	                                process_thread(process, (uint32_t)NUMBER(THREAD)),
	                                model_tag(state->model, event->values[TAG].text)});
}

static void take_destroy(struct event_state *state, const struct event *event)
{
	enum { ID = 1, CAUSE };
	struct process *process = plain_process_of(state, event);
	if (process && NUMBER(CAUSE) == WIRE_CAUSE_FREED)
		population_freed(process->population, NUMBER(ID), event->time);
	else if (process)
		population_died(process->population, NUMBER(ID), 1);
}

static void take_resize(struct event_state *state, const struct event *event)
{
	enum { ID = 1, SIZE, SITE_ID };
	struct process *process = plain_process_of(state, event);
	if (!process)
		return;
	process->check += wire_check(NUMBER(SITE_ID), NUMBER(SIZE));
	population_resized(process->population, NUMBER(ID), NUMBER(SIZE));
}

/* What the plugin found wrong with the trace that it converted. */
static void take_caveat(struct event_state *state, const struct event *event)
{
	static const char lead[] = "INCOMPLETE: ";
	if (g_str_has_prefix(event->values[0].text, lead))
		model_say(state->model->problems, "%s", event->values[0].text + strlen(lead));
}

/* clang-format off */
static const struct event_type types[] = {
	{"gclife:process_start", take_start,
	 {"n process", "n version", "n pid", "t program", "t deaths", "n sample", "n flags", "N recorder"}},
	{"gclife:recording_end", take_recording_end, {"n process", "n born", "n gone", "n flags"}},
	{"gclife:process_end", take_end, {"n process", "n born", "n gone", "n lost", "n flags", "N check"}},
	{"gclife:module", take_module,
	 {"n process", "t path", "t build_id", "n start", "n end", "n bias", "N digest"}},
	{"gclife:stack", take_stack, {"n process", "n stack_id", "n truncated", "w frames"}},
	{"gclife:site", take_site,
	 {"n process", "n site_id", "t type", "t file", "n line", "t function", "t host", "n caller",
	  "n stack_id", "n usual_size", "T inner", "T inner_function", "W callers", "N scanned",
	  "T source", "T type_source"}},
	{"gclife:collection", take_collection,
	 {"n process", "n number", "n start_ns", "n pause_ns", "n duration_ns", "n heap_size",
	  "n free_bytes", "n census", "N partial", "N last_stop_ns", "N last_pause_ns"}},
	{"gclife:header", take_header, {"n process", "n site_id", "n word", "t class_name"}},
	{"gclife:note", take_note, {"n process", "t text"}},
	{"gclife:sweep_end", take_sweep_end, {"n process"}},
	{"gclife:pause", take_pause, {"n process", "n start_ns", "n pause_ns"}},
	{"gclife:cycles", take_cycles, {"n process", "n search", "w words"}},
	{"gclife:packed", take_packed, {"n process", "n sequence", "n first_id", "n length", "w words"}},
	{"gclife:object_instance", take_instance,
	 {"n process", "n object_id", "n size", "n site_id", "n thread", "t object_class", "t site", "T tag"}},
	{"gclife:object_destroy", take_destroy, {"n process", "n object_id", "n cause"}},
	{"gclife:object_resize", take_resize, {"n process", "n object_id", "n size", "n site_id"}},
	{"gclife:caveat", take_caveat, {"t text"}},
	{"Nit_Compiler:Object_Instance", take_nit_instance, {"n object_id", "t object_class"}},
	{"Nit_Compiler:Object_Destroy", take_nit_destroy, {"n object_id"}},
	{0},
};
/* clang-format on */

const struct event_type *event_type_named(const char *name)
{
	const struct event_type *tables[] = {types, collector_event_types, heap_event_types,
	                                     call_event_types, profile_event_types};
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		for (const struct event_type *type = tables[i]; type->name; type++)
			if (g_strcmp0(type->name, name) == 0)
				return type;
	return NULL;
}

void event_state_clear(struct event_state *state)
{
	g_clear_pointer(&state->nit_objects, g_hash_table_unref);
	g_clear_pointer(&state->nit_classes, g_hash_table_unref);
	g_clear_error(&state->refusal);
}
