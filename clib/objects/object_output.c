#include "object_output.h"

#include "site.h"
#include "trace/output.h"
#include "trace/ticker.h"

static struct {
	uint64_t runs[RECORD_BYTES / sizeof(uint64_t) / 4];
	uint32_t words;
	uint64_t objects;
} deaths;

static const char *class_of(const struct site *site)
{
	return *site->type ? site->type : site->label;
}

/* The fields that the three plain events share. */
#define OBJECT_FIELDS(from, id, detail)                                                            \
	.object_class = class_of(from), .object_id = (id), .size = detail_size(detail),            \
	.site = (from)->label, .site_id = (from)->number

/*
 * Adds a plain event to the process's checksum, but only if no packed events are written. A reader
 * that has both kinds ignores the plain ones.
 */
static void add_to_check(const struct site *site, detail_t detail)
{
	if (output_kinds() == KIND_PLAIN)
		output_count(0, 0, wire_check(site->number, detail_size(detail)));
}

static void write_instance(uint64_t id, detail_t detail, const struct maker *maker)
{
	const struct site *site = site_numbered(detail_site(detail));
	add_to_check(site, detail);
	output_write(&RECORD(object_instance, OBJECT_FIELDS(site, id, detail),
	                     .thread = maker->thread, .tag = maker->tag));
	if (site->is_nit)
		output_write(
		        &RECORD(Object_Instance, .object_class = class_of(site), .object_id = id));
}

static void write_destroy(uint64_t id, detail_t detail, enum wire_cause cause)
{
	const struct site *site = site_numbered(detail_site(detail));
	output_write(&RECORD(object_destroy, OBJECT_FIELDS(site, id, detail), .cause = cause));
	if (site->is_nit)
		output_write(
		        &RECORD(Object_Destroy, .object_class = class_of(site), .object_id = id));
}

static void write_resize(uint64_t id, detail_t detail)
{
	const struct site *site = site_numbered(detail_site(detail));
	add_to_check(site, detail);
	output_write(&RECORD(object_resize, OBJECT_FIELDS(site, id, detail)));
}

void object_output_births(const detail_t *details, size_t count, uint64_t first_id,
                          const struct maker *maker)
{
	static uint64_t words[BIRTHS_BYTES / sizeof(uint64_t)];
	if (output_kinds())
		output_count(count, 0, 0);
	if (output_kinds() & KIND_PACKED)
		output_write(&RECORD_WITH_BYTES(
		        births, words, site_put_births(words, details, count), .first_id = first_id,
		        .count = count, .thread = maker->thread, .time = maker->time,
		        .tag = maker->tag));
	for (size_t i = 0; output_kinds() & KIND_PLAIN && i < count; i++)
		write_instance(first_id + i, details[i], maker);
}

/*
 * Returns false if no objects are being written, or if this one was born before the output opened,
 * as in the parent of a fork.
 */
static bool is_in_output(uint64_t id)
{
	return output_kinds() && id >= output_first_id();
}

void object_output_deaths(void)
{
	output_count(0, deaths.objects, 0);
	if (deaths.words && output_kinds() & KIND_PACKED)
		output_write(
		        &RECORD_WITH_BYTES(died, deaths.runs, deaths.words * sizeof *deaths.runs));
	deaths.objects = deaths.words = 0;
}

void object_output_died(uint64_t first_id, size_t count, const detail_t *details)
{
	if (!is_in_output(first_id + count - 1))
		return;
	const size_t inherited = is_in_output(first_id) ? 0 : output_first_id() - first_id;
	deaths.runs[deaths.words++] = first_id + inherited;
	deaths.runs[deaths.words++] = count - inherited;
	deaths.objects += count - inherited;
	if (deaths.words == sizeof deaths.runs / sizeof *deaths.runs)
		object_output_deaths();
	for (size_t i = inherited; output_kinds() & KIND_PLAIN && i < count; i++)
		write_destroy(first_id + i, details[i], WIRE_CAUSE_DIED);
}

/*
 * Like births, frees share one clock reading for each tick. Calling ticker_watch() also keeps the
 * ticker running, so that it flushes their records.
 */
static uint64_t time_of_free(void)
{
	static uint64_t tick, time;
	if (tick != PEEK(provider_ticks()->count)) {
		tick = ticker_watch();
		time = clock_now();
	}
	return time;
}

bool object_output_freed_quickly(uint64_t id)
{
	return !is_in_output(id) || output_free_quickly(id, time_of_free());
}

void object_output_freed(uint64_t id, const detail_t *detail)
{
	if (object_output_freed_quickly(id))
		return;
	output_count(0, 1, 0);
	if (output_kinds() & KIND_PACKED)
		output_write(&RECORD_WITH_BYTES(freed, ((uint64_t[]){id, 1}), 2 * sizeof id,
		                                .time = time_of_free()));
	if (output_kinds() & KIND_PLAIN)
		write_destroy(id, *detail, WIRE_CAUSE_FREED);
}

void object_output_freed_early(const uintptr_t *addresses, size_t count, uint64_t first_id,
                               uint64_t time)
{
	static uint64_t runs[LOG_CAPACITY + 1];
	uint32_t words = 0;
	uint64_t freed = 0;
	for (size_t i = 0, first; i < count; i++) {
		for (first = i; i < count && !addresses[i];)
			i++;
		if (i == first)
			continue;
		runs[words++] = first_id + first;
		freed += runs[words++] = i - first;
	}
	if (!words || !is_in_output(first_id))
		return;
	output_count(0, freed, 0);
	output_write(&RECORD_WITH_BYTES(freed, runs, words * sizeof *runs, .time = time));
}

void object_output_resized(uint64_t id, detail_t *detail, size_t size)
{
	if (!is_in_output(id))
		return;
	if (output_kinds() & KIND_PACKED)
		output_write(&RECORD(resized, .id = id, .size = size));
	if (detail)
		*detail = detail_make(detail_site(*detail), size);
	if (detail && output_kinds() & KIND_PLAIN)
		write_resize(id, *detail);
}
