/* Takes the runtime's events of functions and calls into the model. */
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

static struct call_thread *thread_of(struct process *process, const struct event *event,
                                     uint64_t id)
{
	struct call_thread *thread = calls_thread(process, (uint32_t)id);
	thread->clock_offset = event->clock_offset;
	return thread;
}

static void take_function(struct event_state *state, const struct event *event)
{
	const struct function_event *fields = &event->values.function;
	struct process *process = process_of(state, event);
	if (!fields->address)
		function_define(
		        process,
		        (struct traced_function){.module = model_text(state->model, fields->module),
		                                 .name = model_text(state->model, fields->name),
		                                 .file = model_text(state->model, fields->file),
		                                 .host = model_text(state->model, fields->host),
		                                 .line = (unsigned)fields->line,
		                                 .arity = (int)fields->arity,
		                                 .id = (uint32_t)fields->function_id},
		        fields->source);
	else
		function_at(process, (uint32_t)fields->function_id, fields->address);
}

static void take_breakpoint(struct event_state *state, const struct event *event)
{
	const struct breakpoint_event *fields = &event->values.breakpoint;
	for (unsigned kind = 0; kind < KIND_COUNT; kind++)
		if (strcmp(fields->action, "set") == 0 &&
		    strcmp(fields->kind, kind_names[kind]) == 0)
			pattern_note(
			        process_of(state, event),
			        (struct traced_pattern){model_text(state->model, fields->pattern),
			                                1U << kind, (int64_t)fields->matched});
}

static void lose_step(G_GNUC_UNUSED void *id, void *data, G_GNUC_UNUSED void *unused)
{
	struct call_thread *thread = data;
	call_stack_cut(thread, 0);
	thread->is_in_step = false;
}

static void take_packet(struct event_state *state, const struct event *event)
{
	const struct calls_event *fields = &event->values.calls;
	struct process *process = process_of(state, event);
	struct calls *calls = process->calls;
	calls->source = FROM_PACKED;
	if (fields->sequence < calls->seen.packets ||
	    fields->length > fields->words.count * sizeof(uint64_t)) {
		calls->damaged++;
		return;
	}
	if (fields->sequence > calls->seen.packets) { /* the missing packet may be any thread's */
		calls->damaged++;
		g_hash_table_foreach(calls->threads, lose_step, NULL);
	}
	calls->seen.packets = fields->sequence + 1;
	if (!fields->length || !wants_calls(state->model))
		return;
	struct call_thread *thread = thread_of(process, event, fields->thread);
	if (!unpack_calls(thread, (const uint8_t *)fields->words.items, fields->length)) {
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

/* A thread's readings, from an event that has the fields of THREAD_USAGE. */
#define COST_IN(fields)                                                                            \
	((struct cost){{[COST_WALL] = (fields)->time_ns,                                           \
	                [COST_CPU] = (fields)->cpu_ns,                                             \
	                [COST_OBJECTS] = (fields)->objects,                                        \
	                [COST_BYTES] = (fields)->bytes}})

static void take_step(struct event_state *state, const struct event *event, uint64_t thread,
                      uint64_t function, struct call_step *step)
{
	struct process *process = process_of(state, event);
	process->calls->seen.events++;
	if (process->calls->source == FROM_PACKED || !wants_calls(state->model))
		return;
	step->function = function_numbered(process, (uint32_t)function);
	read_counters(state->model, &event->contexts, &step->at);
	call_stack_take(thread_of(process, event, thread), step);
}

static void take_entry(struct event_state *state, const struct event *event)
{
	const struct call_entry_event *fields = &event->values.call_entry;
	take_step(state, event, fields->thread, fields->function_id,
	          &(struct call_step){.kind = STEP_ENTERED,
	                              .at = COST_IN(fields),
	                              .values = fields->arguments,
	                              .caller = fields->caller});
}

static void take_exit(struct event_state *state, const struct event *event)
{
	const struct call_exit_event *fields = &event->values.call_exit;
	take_step(state, event, fields->thread, fields->function_id,
	          &(struct call_step){.kind = fields->unwound ? STEP_UNWOUND : STEP_RETURNED,
	                              .at = COST_IN(fields),
	                              .values = fields->result});
}

/* Another thread may have written this event, so the counters in its context are not used. */
static void take_last(struct event_state *state, const struct event *event)
{
	const struct thread_last_event *fields = &event->values.thread_last;
	struct call_thread *thread = thread_of(process_of(state, event), event, fields->thread);
	const struct cost last = COST_IN(fields);
	memcpy(thread->latest.of, last.of, COST_COUNTERS * sizeof *last.of);
}

static void take_totals(struct event_state *state, const struct event *event)
{
	const struct call_totals_event *fields = &event->values.call_totals;
	struct process *process = process_of(state, event);
	const struct traced_function *function =
	        function_numbered(process, (uint32_t)fields->function_id);
	struct call_figures *figures =
	        thread_figures(thread_of(process, event, fields->thread), function);
	process->calls->seen.totals++;
	if (function->kinds & GCLIFE_COUNT)
		figures->counted += fields->counted;
	if (function->kinds & (GCLIFE_TIME | GCLIFE_TRACE))
		figures->missed += fields->missed;
	if (function->kinds & GCLIFE_TIME)
		measured_add(&figures->timed,
		             &(struct measured){
		                     fields->timed,
		                     {{fields->own_ns, 0, fields->own_objects, fields->own_bytes}},
		                     {{fields->total_ns, fields->cpu_ns, fields->objects,
		                       fields->bytes}}});
}

static void take_end(struct event_state *state, const struct event *event)
{
	const struct process_calls_event *fields = &event->values.process_calls;
	struct calls *calls = process_of(state, event)->calls;
	calls->ended = true;
	calls->claimed = (struct call_counts){fields->packets, fields->events, fields->totals};
	calls->lost = fields->lost;
	calls->flags |= (uint32_t)fields->flags;
}

static const struct event_type types[] = {
        EVENT_TYPE(function, take_function),
        EVENT_TYPE(breakpoint, take_breakpoint),
        EVENT_TYPE(calls, take_packet),
        EVENT_TYPE(call_entry, take_entry),
        EVENT_TYPE(call_exit, take_exit),
        EVENT_TYPE(thread_last, take_last),
        EVENT_TYPE(call_totals, take_totals),
        EVENT_TYPE(process_calls, take_end),
        {0},
};

const struct reader_extension calls_extension = {.types = types, .checks = call_checks};
