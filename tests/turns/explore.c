/*
 * Searches all interleavings, depth first. Each run starts afresh and replays a list of choices.
 *
 * A side's state follows from the values that it has read. So a run ends early once it reaches a
 * combination of those values and of the shared memory that an earlier run has reached. Every run
 * ends with the death of the process, after which the recorder finishes the slot.
 */
#include "turns.h"

#include "format/births.h"
#include "recorder/proc.h"

#include <stdio.h>
#include <ucontext.h>

enum choice { PROCESS, RECORDER, KILL };
enum { MOST_STEPS = 512, STACK_BYTES = 256 * 1024 };

struct shared shared;
struct birth births[MOST_BIRTHS];

static const struct scenario {
	const char *script;
	unsigned flushes; /* by the recorder, while the process runs */
	bool is_broken;
} scenarios[] =
        {
                {"aaAaD", 2, false}, {"abBaD", 1, false}, {"baxbD", 1, false},
                {"aDaAa", 3, false}, {"!aAaD", 1, true},
},
  *scenario;

static GHashTable *seen;
static struct {
	uint8_t choice;
	bool has_alternative;
} path[MOST_STEPS];
static unsigned path_length;

static struct run {
	struct slot_reader *reader;
	enum choice running;
	uint64_t histories[2], next_id;
	unsigned depth;
	bool is_stepping, is_done[2];
	const char *fault;
} run;
static ucontext_t process_context, recorder_context;

static uint64_t mix(uint64_t hash, const void *bytes, size_t size)
{
	for (size_t at = 0; at < size; at += sizeof hash) {
		uint64_t word = 0;
		memcpy(&word, (const char *)bytes + at, MIN(size - at, sizeof word));
		hash = (hash + word + 1) * 0x9e3779b97f4a7c15;
		hash ^= hash >> 29;
	}
	return hash;
}

/* Only the process writes records and details, so its history stands for those. */
static bool is_new_state(void)
{
	uint64_t hash = mix(mix(run.is_done[RECORDER], run.histories, sizeof run.histories),
	                    &shared.slot, sizeof shared.slot);
	for (unsigned i = 0; i < LOGS; i++)
		hash = mix(hash, &shared.logs[i], offsetof(struct ring_log, tag));
	return g_hash_table_add(seen, GSIZE_TO_POINTER(hash));
}

/* To kill the process while the recorder runs is the same as to let the recorder finish first. */
static enum choice choose(void)
{
	if (run.is_done[PROCESS])
		return KILL;
	if (run.depth == path_length) {
		if (!is_new_state())
			return KILL;
		g_assert(path_length < MOST_STEPS);
		path[path_length].choice = PROCESS;
		path[path_length++].has_alternative = true;
	}
	const enum choice choice = path[run.depth++].choice;
	return choice == RECORDER && run.is_done[RECORDER] ? KILL : choice;
}

static bool backtrack(void)
{
	while (path_length && !path[path_length - 1].has_alternative)
		path_length--;
	if (!path_length)
		return false;
	path[path_length - 1].choice = RECORDER;
	path[path_length - 1].has_alternative = false;
	return true;
}

static void switch_to(enum choice side)
{
	if (side == run.running)
		return;
	run.running = side;
	if (side == PROCESS)
		swapcontext(&recorder_context, &process_context);
	else
		swapcontext(&process_context, &recorder_context);
}

static void schedule(void)
{
	const enum choice choice = choose();
	run.is_stepping = choice != KILL;
	switch_to(choice == PROCESS ? PROCESS : RECORDER);
}

void step(const void *address, size_t size, bool reads)
{
	if (!run.is_stepping || (uintptr_t)address - (uintptr_t)&shared >= sizeof shared)
		return;
	uint64_t *history = &run.histories[run.running];
	*history = mix(*history, &address, sizeof address);
	schedule();
	*history = mix(*history, address, reads ? size : 0);
}

static char *in_slot(int64_t offset)
{
	return (char *)&shared + (offset - ring_slot_offset(0));
}

void ring_file_read(G_GNUC_UNUSED const struct ring_file *file, int64_t offset, void *bytes,
                    size_t size)
{
	/* No more than the start of a log's details is ever in use. */
	step(in_slot(offset), MIN(size, offsetof(struct ring_log, details[MOST_BIRTHS])), true);
	memcpy(bytes, in_slot(offset), size);
}

void ring_file_write(G_GNUC_UNUSED const struct ring_file *file, int64_t offset, const void *bytes,
                     size_t size)
{
	step(in_slot(offset), size, false);
	memcpy(in_slot(offset), bytes, size);
}

uint64_t proc_own_pid_space(void)
{
	return 0;
}

static const uint8_t *note_birth(const uint8_t *bytes, uint64_t id)
{
	for (uint32_t i = 0; i < MOST_BIRTHS; i++) {
		uint8_t encoded[2 * WIRE_VARINT_MAX];
		const size_t size =
		        (size_t)(births_put_one(encoded, detail_make(i, i), NULL, 0) - encoded);
		if (memcmp(bytes, encoded, size) != 0)
			continue;
		births[i].times_written++;
		births[i].written_id = id;
		return bytes + size;
	}
	run.fault = "a birth was made up";
	return bytes;
}

static bool take_record(struct emitter *emitter, const struct record *record)
{
	fake_ring_pack(emitter, record);
	if (record->kind != RECORD_BIRTHS)
		return true;
	if (record->births.first_id != run.next_id)
		run.fault = "the ids in the trace are not consecutive";
	const uint8_t *bytes = record->bytes;
	for (uint64_t i = 0; i < record->births.count; i++)
		bytes = note_birth(bytes, run.next_id++);
	return true;
}

static struct lttng_module lttng = {.write = take_record};

static void be_process(void)
{
	run_process(scenario->script);
	run.is_done[PROCESS] = true;
	schedule();
}

static void begin_run(void)
{
	static char stack[STACK_BYTES];
	static struct ring_head head;
	static const struct ring_file file = {.head = &head};
	memset(births, 0, sizeof births);
	memset(&shared.slot, 0, sizeof shared.slot);
	for (unsigned i = 0; i < LOGS; i++)
		memset(&shared.logs[i], 0, offsetof(struct ring_log, details[MOST_BIRTHS]));
	shared.slot.state = RING_OPEN;
	shared.slot.logs = LOGS;
	shared.slot.next_id = FIRST_ID;
	shared.slot.written =
	        fake_ring_encode(shared.data, &RECORD(process_start, .first_id = FIRST_ID));
	run = (struct run){.running = RECORDER, .next_id = FIRST_ID};
	run.reader = slot_reader_open(&file, 0);
	getcontext(&process_context);
	process_context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
	makecontext(&process_context, be_process, 0);
}

/* Returns what went wrong, or null. The recorder runs on the main stack. */
static const char *run_once(void)
{
	begin_run();
	run.is_stepping = true;
	for (unsigned i = 0; i < scenario->flushes; i++)
		slot_reader_flush(run.reader, &lttng);
	run.is_done[RECORDER] = true;
	if (run.is_stepping)
		schedule();
	slot_reader_finish(run.reader, &lttng, true);
	for (const struct birth *birth = births; birth < births + MOST_BIRTHS; birth++) {
		if (birth->times_written != birth->is_published)
			return birth->times_written ? "a birth was written too often"
			                            : "a birth was lost";
		if (birth->process_id && birth->process_id != birth->written_id)
			return "the trace and the process give a birth different ids";
	}
	return run.fault;
}

static bool explore(void)
{
	const char *fault;
	unsigned runs = 0;
	seen = g_hash_table_new(NULL, NULL);
	path_length = 0;
	do
		runs++;
	while (!(fault = run_once()) && backtrack());
	printf("%s: %u states, %u runs: %s", scenario->script, g_hash_table_size(seen), runs,
	       fault ? fault : "no fault");
	for (unsigned i = 0; fault && i < path_length; i++)
		printf("%s%c", i ? "" : ", after the steps ", "pr"[path[i].choice]);
	putchar('\n');
	g_hash_table_unref(seen);
	return (fault != NULL) == scenario->is_broken;
}

int main(void)
{
	bool passes = true;
	for (scenario = scenarios; scenario < scenarios + G_N_ELEMENTS(scenarios); scenario++)
		passes &= explore();
	return !passes;
}
