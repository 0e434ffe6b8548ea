#include "mirror.h"

static bool is_name(const struct record *record)
{
	return record_is(record->kind, EVENT_MIRRORED) && record_is(record->kind, EVENT_NAMES);
}

struct repetition {
	const struct mirror *mirror;
	const struct lttng_module *lttng;
};

static void repeat_name(const struct record *name, void *data)
{
	const struct repetition *repetition = data;
	struct record record = *name;
	if (record.kind == RECORD_PROCESS_START) {
		record.process_start.first_id = repetition->mirror->first_id;
		record.process_start.flags |= WIRE_START_LATE;
	}
	repetition->lttng->write(repetition->mirror->emitter, &record);
}

static void begin(struct mirror *mirror, const struct lttng_module *lttng,
                  const struct emitter *original, uint64_t watcher)
{
	mirror->emitter = g_new0(struct emitter, 1);
	mirror->emitter->recording = watcher;
	mirror->emitter->process = original->process ^ watcher;
	mirror->first_id = original->packer.next_id;
	mirror->collections = 0;
	record_log_read(mirror->names, 0, repeat_name, &(struct repetition){mirror, lttng});
}

static void pass_runs_on(const struct mirror *mirror, const struct lttng_module *lttng,
                         struct record record)
{
	uint64_t runs[RECORD_BYTES / sizeof(uint64_t)], *out = runs;
	const uint64_t *run = record.bytes;
	for (const uint64_t *end = run + record.length / (2 * sizeof *run) * 2; run < end;
	     run += 2) {
		const uint64_t first = MAX(run[0], mirror->first_id);
		if (first < run[0] + run[1]) {
			*out++ = first;
			*out++ = run[0] + run[1] - first;
		}
	}
	record.bytes = runs;
	record.length = (uint32_t)((size_t)(out - runs) * sizeof *runs);
	lttng->write(mirror->emitter, &record);
}

/* The process's end is not copied, because its totals would not match the copy's records. */
static void pass_on(struct mirror *mirror, const struct lttng_module *lttng, struct record record)
{
	const enum record_kind kind = record.kind;
	if (kind == RECORD_COLLECTION)
		record.collection.number = ++mirror->collections;
	if (kind == RECORD_DIED || kind == RECORD_FREED)
		pass_runs_on(mirror, lttng, record);
	else if (kind == RECORD_RESIZED ? record.resized.id >= mirror->first_id
	                                : record_is(kind, EVENT_MIRRORED))
		lttng->write(mirror->emitter, &record);
}

void mirror_take(struct mirror *mirror, struct lttng_module *lttng, const struct emitter *original,
                 uint64_t watcher, const struct record *record)
{
	if (mirror->emitter && mirror->emitter->recording != watcher)
		g_clear_pointer(&mirror->emitter, g_free);
	if (watcher && mirror->has_names) {
		/* The copy stays in memory, so it must not count against the room on the disk. */
		struct meter *meter = g_steal_pointer(&lttng->meter);
		if (!mirror->emitter)
			begin(mirror, lttng, original, watcher);
		mirror->emitter->time = original->time;
		pass_on(mirror, lttng, *record);
		lttng->meter = meter;
	}
	if (is_name(record))
		record_log_add(mirror->names, record);
	mirror->has_names |= is_name(record);
}

void mirror_clear(struct mirror *mirror)
{
	g_clear_pointer(&mirror->names, record_log_unref);
	g_clear_pointer(&mirror->emitter, g_free);
}
