/*
 * Reads the events of liblttng-ust-cyg-profile, which hold only addresses, and LTTng's events that
 * say where each file was loaded.
 */
#include "call_events.h"
#include "call_stack.h"
#include "functions.h"
#include "symbols/symbols.h"

/*
 * Returns null unless calls are wanted, because a process without objects would confuse other
 * reports.
 */
static struct process *process_of(struct event_state *state, const struct event *event)
{
	if (!wants_calls(state->model))
		return NULL;
	const uint64_t identity = ~((uint64_t)event->trace << 32 | event->contexts.pid);
	struct process *process = model_process(state->model, identity, event->time);
	process->started = process->ended = process->profiled = true;
	process->pid = (int32_t)event->contexts.pid;
	process->machine = event->machine;
	return process;
}

static void add_module(struct event_state *state, const struct event *event, const char *path,
                       uint64_t start, uint64_t size, bool is_relocated)
{
	struct process *process = process_of(state, event);
	if (!process)
		return;
	const struct module module = {
	        .path = g_string_chunk_insert_const(state->model->texts, path),
	        .build_id = "",
	        .start = start,
	        .end = start + size,
	        .bias = is_relocated ? start : 0,
	        .seen_at = event->time};
	g_ptr_array_add(process->modules, g_memdup2(&module, sizeof module));
}

static void take_file(struct event_state *state, const struct event *event)
{
	const struct loaded_file_event *fields = &event->values.loaded_file;
	add_module(state, event, fields->path, fields->baddr, fields->memsz, fields->is_pic);
}

static void take_library(struct event_state *state, const struct event *event)
{
	const struct loaded_library_event *fields = &event->values.loaded_library;
	add_module(state, event, fields->path, fields->baddr, fields->memsz, true);
}

/* This event follows the event of the file that it belongs to. */
static void take_build_id(struct event_state *state, const struct event *event)
{
	const struct build_id_event *fields = &event->values.build_id;
	const struct process *process = process_of(state, event);
	struct module *module = process && process->modules->len
	                                ? process->modules->pdata[process->modules->len - 1]
	                                : NULL;
	if (!module || module->start != fields->baddr)
		return;
	g_autoptr(GString) hex = g_string_new(NULL);
	for (size_t i = 0; i < fields->build_id.count; i++)
		g_string_append_printf(hex, "%02x", (uint8_t)fields->build_id.items[i]);
	module->build_id = model_text(state->model, hex->str);
}

static void take_name(struct event_state *state, const struct event *event)
{
	struct process *process = process_of(state, event);
	if (process)
		process->program = model_text(state->model, event->values.process_name.procname);
}

/*
 * Returns the index after the call at `index` and the calls that were inlined into it. Inlined
 * calls report the same return address as the call that contains them.
 */
static unsigned above_inlined(const struct call_thread *thread, unsigned index)
{
	const uint64_t caller = call_stack_at(thread, index)->caller;
	while (index < thread->stack->len && call_stack_at(thread, index)->caller == caller)
		index++;
	return index;
}

/*
 * A longjmp or an exception writes no exit events. The next entry shows which function is really
 * running, so the calls above that function are ended here.
 */
static void drop_passed_over(struct call_thread *thread, const struct call_step *entry)
{
	unsigned depth = thread->stack->len;
	if (!depth || call_stack_at(thread, depth - 1)->caller == entry->caller)
		return;
	struct process *process = thread->process;
	const struct frame place = process_frame(process, entry->caller);
	const uint64_t start = symbols_start(process->model->call_book->symbols, place);
	const struct traced_function *running = g_hash_table_lookup(
	        process->calls->functions, GSIZE_TO_POINTER(entry->caller - place.address + start));
	if (!start || !running || !thread_figures(thread, running)->open)
		return;
	while (call_stack_at(thread, depth - 1)->function->first != running->first)
		depth--;
	depth = above_inlined(thread, depth - 1);
	if (depth < thread->stack->len && call_stack_at(thread, depth)->caller == entry->caller &&
	    call_stack_at(thread, depth)->function != entry->function)
		depth = above_inlined(thread, depth);
	call_stack_cut(thread, depth);
}

/*
 * LTTng lists no files for the child of a fork. The child has its parent's files, at the same
 * addresses.
 */
static void inherit_files(struct process *process, uint64_t address)
{
	FOR_EACH (struct process, other, process->model->processes) {
		if (process->modules->len || other->identity >> 32 != process->identity >> 32 ||
		    !process_frame(other, address).module)
			continue;
		process->program = other->program;
		FOR_EACH (struct module, module, other->modules)
			g_ptr_array_add(process->modules, g_memdup2(module, sizeof *module));
	}
}

static void take_step(struct event_state *state, const struct event *event, enum step_kind kind)
{
	const struct profiled_call_event *fields = &event->values.profiled_call;
	/* An event with a function's name is the plugin's copy of one of gclife's own events. */
	struct process *process = *fields->function ? NULL : process_of(state, event);
	if (!process)
		return;
	struct call_thread *thread = calls_thread(process, event->contexts.thread);
	process->calls->source = FROM_PROFILE;
	process->calls->lacks_threads |= !event->contexts.thread || !event->contexts.pid;
	process->calls->has_bare_exits |= kind == STEP_ENTERED && !fields->call_site;
	if (!g_hash_table_size(process->calls->functions))
		inherit_files(process, fields->addr);
	struct call_step step = {
	        .kind = kind,
	        .function = fields->addr ? function_at(process, fields->addr, fields->addr) : NULL,
	        .at = {{event->time}},
	        .values = "",
	        .caller = kind == STEP_ENTERED ? fields->call_site : 0};
	read_counters(state->model, &event->contexts, &step.at);
	if (step.caller && step.function)
		drop_passed_over(thread, &step);
	if (step.function || kind != STEP_ENTERED)
		call_stack_take(thread, &step);
	else
		process->calls->damaged++;
}

static void take_entry(struct event_state *state, const struct event *event)
{
	take_step(state, event, STEP_ENTERED);
}

static void take_exit(struct event_state *state, const struct event *event)
{
	take_step(state, event, STEP_RETURNED);
}

static const struct event_type types[] = {
        {"lttng_ust_cyg_profile:func_entry", profiled_call_fields, take_entry},
        {"lttng_ust_cyg_profile:func_exit", profiled_call_fields, take_exit},
        {"lttng_ust_cyg_profile_fast:func_entry", profiled_call_fields, take_entry},
        {"lttng_ust_cyg_profile_fast:func_exit", profiled_call_fields, take_exit},
        {"lttng_ust_statedump:bin_info", loaded_file_fields, take_file},
        {"lttng_ust_statedump:build_id", build_id_fields, take_build_id},
        {"lttng_ust_statedump:procname", process_name_fields, take_name},
        {"lttng_ust_lib:load", loaded_library_fields, take_library},
        {"lttng_ust_lib:build_id", build_id_fields, take_build_id},
        {0},
};

const struct reader_extension profile_extension = {.types = types};
