#include "needs.h"

#include "format/call_wire.h"
#include "format/overhead_wire.h"
#include "heap/snapshots.h"
#include "shorten.h"

/* A site's type shows in its innermost frames, so only this many are looked at. */
enum { TYPING_FRAMES = 12, KIND_BITS = 4 };

struct process_needs {
	struct needs *all;
	uint64_t identity;
	uint64_t time;    /* of the latest record */
	GHashTable *seen; /* hashes of what has been passed on since the latest module */
	bool has_callers; /* some breakpoint records the callers of calls */
	uint64_t stack_id, frames[TYPING_FRAMES]; /* of the latest stack */
	size_t depth;
};

struct needs {
	need_taker *take;
	void *data;
	GHashTable *processes;
};

static void process_free(void *process)
{
	g_hash_table_unref(((struct process_needs *)process)->seen);
	g_free(process);
}

struct needs *needs_new(need_taker *take, void *data)
{
	const struct needs needs = {take, data,
	                            g_hash_table_new_full(NULL, NULL, NULL, process_free)};
	return g_memdup2(&needs, sizeof needs);
}

void needs_free(struct needs *needs)
{
	g_hash_table_unref(needs->processes);
	g_free(needs);
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

static void pass_on(const struct process_needs *process, struct need need)
{
	need.process = process->identity;
	process->all->take(process->all->data, &need);
}

static void want(struct process_needs *process, enum need_kind kind, uint64_t address,
                 uint64_t number)
{
	const uint64_t hash = mix(mix(0, address << KIND_BITS | kind), number);
	if (address && !wire_frame_is_place(address) &&
	    g_hash_table_add(process->seen, GSIZE_TO_POINTER(hash)))
		pass_on(process, (struct need){kind, .address = address, .number = number});
}

static size_t word_count(const struct record *record)
{
	return record->length / sizeof(uint64_t);
}

static void want_frames(struct process_needs *process, const struct record *record)
{
	for (size_t i = 0; i < word_count(record); i++)
		want(process, NEED_CALL, ((const uint64_t *)record->bytes)[i], 0);
}

/* Passes a record on, unless one with the same texts, bytes and `number` has been. */
static void want_record(struct process_needs *process, const struct record *record, uint64_t number)
{
	uint64_t hash = mix(record->kind, number);
	for (size_t i = 0; i < RECORD_TEXTS; i++)
		hash = mix(hash, record->texts[i] ? shorten_hash(record->texts[i]) : 0);
	for (size_t i = 0; i < word_count(record); i++)
		hash = mix(hash, ((const uint64_t *)record->bytes)[i]);
	if (g_hash_table_add(process->seen, GSIZE_TO_POINTER(hash)))
		pass_on(process, (struct need){NEED_RECORD, .record = record});
}

/* A new module may lie at the addresses of one that was unloaded. */
static void take_module(struct process_needs *process, const struct record *record)
{
	g_hash_table_remove_all(process->seen);
	pass_on(process, (struct need){NEED_RECORD, .number = process->time, .record = record});
}

static void take_stack(struct process_needs *process, const struct record *record)
{
	want_frames(process, record);
	process->stack_id = record->stack.stack_id;
	process->depth = MIN(word_count(record), TYPING_FRAMES);
	for (size_t i = 0; i < process->depth; i++)
		process->frames[i] = ((const uint64_t *)record->bytes)[i];
}

/* A stack comes just before the first site that has it. An instrumented site needs no frames. */
static void take_site(struct process_needs *process, const struct record *record)
{
	struct record site = *record;
	want(process, NEED_CALL, site.site.caller, 0);
	want_frames(process, record);
	if (site.site.stack_id && site.site.stack_id == process->stack_id) {
		site.bytes = process->frames;
		site.length = (uint32_t)(process->depth * sizeof(uint64_t));
	}
	site.length = site.site.caller ? MIN(site.length, (uint32_t)sizeof process->frames) : 0;
	want_record(process, &site, mix(site.site.caller, site.site.line));
}

static void take_header(struct process_needs *process, const struct record *record)
{
	want_record(process, record, record->header.word);
}

static void take_found(struct process_needs *process, const struct record *record)
{
	want_record(process, record, 0);
}

static void take_hidden_pointer(struct process_needs *process, const struct record *record)
{
	const struct hidden_pointer_record *pointer = &record->hidden_pointer;
	if (pointer->place == WIRE_PLACE_THREAD_LOCAL)
		want(process, NEED_THREAD_VARIABLE, pointer->where, pointer->offset);
	else if (pointer->place != WIRE_PLACE_ATOMIC)
		want(process, NEED_CALL, pointer->where, 0);
}

/* A large array has too many roots to remember each, so their packets are passed on whole. */
static void take_heap(struct process_needs *process, const struct record *record)
{
	if (record->length <= sizeof(heap_check_t))
		return;
	const uint8_t *bytes = record->bytes;
	struct cursor in = {bytes + 1, bytes + record->length - sizeof(heap_check_t), false};
	if (*bytes == HEAP_ROOTS)
		pass_on(process, (struct need){NEED_RECORD, .record = record});
	while (*bytes == HEAP_FRAMES && cursor_has_more(&in)) {
		cursor_take(&in);
		cursor_take(&in);
		want(process, NEED_CALL, cursor_take(&in), 0);
	}
}

static void take_root_range(struct process_needs *process, const struct record *record)
{
	want_frames(process, record);
	want(process, NEED_LARGE_VARIABLES, record->root_range.start, record->root_range.size);
}

static void take_stack_group(struct process_needs *process, const struct record *record)
{
	want_frames(process, record);
	for (size_t i = 0; i < word_count(record); i++)
		want(process, NEED_ROUTINE, ((const uint64_t *)record->bytes)[i], 0);
}

/* These are samples, and differ each time, so they are not remembered. */
static void take_false_pointers(struct process_needs *process, const struct record *record)
{
	const struct wire_false_pointer *pointers = record->bytes;
	for (size_t i = 0; i < record->length / sizeof *pointers; i++)
		pass_on(process, (struct need){NEED_VARIABLE, .address = pointers[i].address});
}

static void take_lock_wait(struct process_needs *process, const struct record *record)
{
	want_frames(process, record);
	want(process, NEED_SYMBOL, record->lock_wait.entry, 0);
}

static void take_function(struct process_needs *process, const struct record *record)
{
	if (!record->function.name || !*record->function.name)
		want(process, NEED_FUNCTION, record->function.address, 0);
	else if (record->function.source && *record->function.source)
		want_record(process, &RECORD(function, .source = record->function.source), 0);
}

static void take_breakpoint(struct process_needs *process, const struct record *record)
{
	process->has_callers |=
	        record->breakpoint.pattern && strstr(record->breakpoint.pattern, "caller");
}

static void take_calls(struct process_needs *process, const struct record *record)
{
	struct wire_call_record call = {0};
	const uint8_t *at = record->bytes;
	for (size_t left = process->has_callers ? record->length : 0; left;) {
		const uint8_t *end = at + left;
		if (!calls_get(&at, end, &call))
			return;
		if (call.tag == WIRE_DETAIL && call.detail == WIRE_CALLER)
			want(process, NEED_CALL, call.caller, 0);
		left = (size_t)(end - at);
	}
}

static void take_call_entry(struct process_needs *process, const struct record *record)
{
	want(process, NEED_CALL, record->call_entry.caller, 0);
}

static void (*const takers[RECORD_KINDS])(struct process_needs *, const struct record *) = {
        [RECORD_MODULE] = take_module,
        [RECORD_STACK] = take_stack,
        [RECORD_SITE] = take_site,
        [RECORD_HEADER] = take_header,
        [RECORD_FOUND] = take_found,
        [RECORD_HIDDEN_POINTER] = take_hidden_pointer,
        [RECORD_HEAP] = take_heap,
        [RECORD_PEAK] = take_heap,
        [RECORD_ROOT_RANGE] = take_root_range,
        [RECORD_STACK_GROUP] = take_stack_group,
        [RECORD_FALSE_POINTERS] = take_false_pointers,
        [RECORD_LOCK_WAIT] = take_lock_wait,
        [RECORD_DISABLED] = want_frames,
        [RECORD_FUNCTION] = take_function,
        [RECORD_BREAKPOINT] = take_breakpoint,
        [RECORD_CALLS] = take_calls,
        [RECORD_CALL_ENTRY] = take_call_entry,
};

bool needs_arise_from(enum record_kind kind)
{
	return takers[kind];
}

void needs_take(struct needs *needs, uint64_t identity, uint64_t time, const struct record *record)
{
	if (!takers[record->kind])
		return;
	struct process_needs *process =
	        g_hash_table_lookup(needs->processes, GSIZE_TO_POINTER(identity));
	if (!process) {
		process = g_new(struct process_needs, 1);
		*process = (struct process_needs){needs, identity,
		                                  .seen = g_hash_table_new(NULL, NULL)};
		g_hash_table_insert(needs->processes, GSIZE_TO_POINTER(identity), process);
	}
	process->time = time;
	takers[record->kind](process, record);
}

void needs_end_process(struct needs *needs, uint64_t process)
{
	if (g_hash_table_remove(needs->processes, GSIZE_TO_POINTER(process)))
		needs->take(needs->data, &(struct need){NEED_END, .process = process});
}
