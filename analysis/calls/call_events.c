/* What the runtime's events of functions and calls mean for the model. */
#include "call_events.h"

#include "call_stack.h"
#include "functions.h"
#include "pattern.h"
#include "unpack_calls.h"

static struct process *process_of(struct event_state *state, const struct event *event)
{
	struct process *process = event_process(state, event);
	process_calls(process);
	return process;
}

static struct call_thread *thread_of(struct process *process, const struct event *event)
{
	struct call_thread *thread = calls_thread(process, (uint32_t)NUMBER(1));
	thread->clock_offset = event->clock_offset;
	return thread;
}

static void take_function(struct event_state *state, const struct event *event)
{
	enum { ID = 1, MODULE, NAME, SOURCE, LINE, ARITY, ADDRESS, HOST, SOURCE_MARK };
	struct process *process = process_of(state, event);
	if (!NUMBER(ADDRESS))
		function_define(process,
		                (struct traced_function){.module = TEXT(MODULE),
		                                         .name = TEXT(NAME),
		                                         .file = TEXT(SOURCE),
		                                         .host = TEXT(HOST),
		                                         .line = (unsigned)NUMBER(LINE),
		                                         .arity = (int)NUMBER(ARITY),
		                                         .id = (uint32_t)NUMBER(ID)},
		                event->values[SOURCE_MARK].text);
	else
		function_at(process, (uint32_t)NUMBER(ID), NUMBER(ADDRESS));
}

static void take_breakpoint(struct event_state *state, const struct event *event)
{
	enum { ACTION = 1, KIND, PATTERN, MATCHED };
	for (unsigned kind = 0; kind < KIND_COUNT; kind++)
		if (strcmp(event->values[ACTION].text, "set") == 0 &&
		    strcmp(event->values[KIND].text, kind_names[kind]) == 0)
			pattern_note(process_of(state, event),
			             (struct traced_pattern){TEXT(PATTERN), 1U << kind,
			                                     (int64_t)NUMBER(MATCHED)});
}

static void lose_step(G_GNUC_UNUSED void *id, void *data, G_GNUC_UNUSED void *unused)
{
	struct call_thread *thread = data;
	call_stack_cut(thread, 0);
	thread->is_in_step = false;
}

static void take_packet(struct event_state *state, const struct event *event)
{
	enum { SEQUENCE = 2, LENGTH, WORDS };
	struct process *process = process_of(state, event);
	struct calls *calls = process->calls;
	calls->source = FROM_PACKED;
	if (NUMBER(SEQUENCE) < calls->seen.packets ||
	    NUMBER(LENGTH) > NUMBER(WORDS) * sizeof(uint64_t)) {
		calls->damaged++;
		return;
	}
	if (NUMBER(SEQUENCE) > calls->seen.packets) { /* of any thread */
		calls->damaged++;
		g_hash_table_foreach(calls->threads, lose_step, NULL);
	}
	calls->seen.packets = NUMBER(SEQUENCE) + 1;
	if (!NUMBER(LENGTH) || !wants_calls(state->model))
		return;
	struct call_thread *thread = thread_of(process, event);
	if (!unpack_calls(thread, (const uint8_t *)event->values[WORDS].words, NUMBER(LENGTH))) {
		calls->damaged++;
		lose_step(NULL, thread, NULL);
	}
}

void read_counters(struct model *model, const struct contexts *contexts, struct cost *at)
{
	struct call_book *book = model_call_book(model);
	const size_t count = MIN(contexts->counter_count, MAX_COUNTERS);
	if (!book->counters) {
		book->counters = g_ptr_array_new();
		for (size_t i = 0; i < count; i++)
			g_ptr_array_add(book->counters, (void *)contexts->counter_names[i]);
	}
	book->counters_differ |= book->counters->len != count;
	for (size_t i = 0; i < count && !book->counters_differ; i++) {
		book->counters_differ = book->counters->pdata[i] != contexts->counter_names[i];
		at->of[COST_COUNTERS + i] = contexts->counters[i];
	}
}

/* The fields from the third on. */
static struct cost cost_in(const struct event *event)
{
	return (struct cost){{NUMBER(2), NUMBER(3), NUMBER(4), NUMBER(5)}};
}

static void take_step(struct event_state *state, const struct event *event, enum step_kind kind,
                      uint64_t caller)
{
	enum { FUNCTION = 6, VALUES };
	struct process *process = process_of(state, event);
	process->calls->seen.events++;
	if (process->calls->source == FROM_PACKED || !wants_calls(state->model))
		return;
	struct call_step step = {.kind = kind,
	                         .function = function_numbered(process, (uint32_t)NUMBER(FUNCTION)),
	                         .at = cost_in(event),
	                         .values = event->values[VALUES].text,
	                         .caller = caller};
	read_counters(state->model, &event->contexts, &step.at);
	call_stack_take(thread_of(process, event), &step);
}

static void take_entry(struct event_state *state, const struct event *event)
{
	enum { RETURN_ADDRESS = 8 };
	take_step(state, event, STEP_ENTERED, NUMBER(RETURN_ADDRESS));
}

static void take_exit(struct event_state *state, const struct event *event)
{
	enum { UNWOUND = 8 };
	take_step(state, event, NUMBER(UNWOUND) ? STEP_UNWOUND : STEP_RETURNED, 0);
}

/* The counters in it are those of the thread that wrote it, which may be another. */
static void take_last(struct event_state *state, const struct event *event)
{
	struct call_thread *thread = thread_of(process_of(state, event), event);
	const struct cost last = cost_in(event);
	memcpy(thread->latest.of, last.of, COST_COUNTERS * sizeof *last.of);
}

static void take_totals(struct event_state *state, const struct event *event)
{
	enum {
		FUNCTION = 2,
		COUNTED,
		TIMED,
		MISSED,
		OWN,
		OWN_OBJECTS,
		OWN_BYTES,
		TOTAL,
		CPU,
		OBJECTS,
		BYTES
	};
	struct process *process = process_of(state, event);
	const struct traced_function *function =
	        function_numbered(process, (uint32_t)NUMBER(FUNCTION));
	struct call_figures *figures = thread_figures(thread_of(process, event), function);
	process->calls->seen.totals++;
	if (function->kinds & GCLIFE_COUNT)
		figures->counted += NUMBER(COUNTED);
	if (function->kinds & (GCLIFE_TIME | GCLIFE_TRACE))
		figures->missed += NUMBER(MISSED);
	if (function->kinds & GCLIFE_TIME)
		measured_add(
		        &figures->timed,
		        &(struct measured){
		                NUMBER(TIMED),
		                {{NUMBER(OWN), 0, NUMBER(OWN_OBJECTS), NUMBER(OWN_BYTES)}},
		                {{NUMBER(TOTAL), NUMBER(CPU), NUMBER(OBJECTS), NUMBER(BYTES)}}});
}

static void take_end(struct event_state *state, const struct event *event)
{
	enum { PACKETS = 1, EVENTS, TOTALS, LOST, FLAGS };
	struct calls *calls = process_of(state, event)->calls;
	calls->ended = true;
	calls->claimed = (struct call_counts){NUMBER(PACKETS), NUMBER(EVENTS), NUMBER(TOTALS)};
	calls->lost = NUMBER(LOST);
	calls->flags |= (uint32_t)NUMBER(FLAGS);
}

/* clang-format off */
#define STANDING "n process", "n thread", "n time_ns", "n cpu_ns", "n objects", "n bytes"

const struct event_type call_event_types[] = {
	{"gclife:function", take_function,
	 {"n process", "n function_id", "t module", "t name", "t file", "n line", "n arity", "n address",
	  "t host", "T source"}},
	{"gclife:breakpoint", take_breakpoint, {"n process", "t action", "t kind", "t pattern", "n matched"}},
	{"gclife:calls", take_packet, {"n process", "n thread", "n sequence", "n length", "w words"}},
	{"gclife:call_entry", take_entry, {STANDING, "n function_id", "t arguments", "n caller"}},
	{"gclife:call_exit", take_exit, {STANDING, "n function_id", "t result", "n unwound"}},
	{"gclife:thread_last", take_last, {STANDING}},
	{"gclife:call_totals", take_totals,
	 {"n process", "n thread", "n function_id", "n counted", "n timed", "n missed", "n own_ns",
	  "n own_objects", "n own_bytes", "n total_ns", "n cpu_ns", "n objects", "n bytes"}},
	{"gclife:process_calls", take_end, {"n process", "n packets", "n events", "n totals", "n lost", "n flags"}},
	{0},
};
/* clang-format on */
