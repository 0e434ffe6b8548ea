#include "object_output.h"

#include "site.h"
#include "trace/output.h"
#include "trace/ticker.h"

static struct {
	uint64_t runs[RECORD_BYTES / sizeof(uint64_t) / 4];
	uint32_t words;
	uint64_t objects;
} deaths;

/* `more` is the thread or the cause. Beside packed events, plain ones are not read. */
static void write_plain(enum record_kind kind, uint64_t id, detail_t detail, uint64_t more,
                        const char *tag)
{
	const struct site *site = site_numbered(detail_site(detail));
	struct record record = {
	        kind, .numbers = {id, detail_size(detail), site->number, more},
	        .texts = {*site->type ? site->type : site->label, site->label, tag}};
	if (output_kinds() == KIND_PLAIN && kind != RECORD_DESTROY)
		output_count(0, 0, wire_check(site->number, detail_size(detail)));
	output_write(&record);
	record.kind = kind == RECORD_INSTANCE ? RECORD_NIT_INSTANCE : RECORD_NIT_DESTROY;
	if (kind != RECORD_RESIZE && site->is_nit)
		output_write(&record);
}

void object_output_births(const detail_t *details, size_t count, uint64_t first_id,
                          const struct maker *maker)
{
	static uint64_t words[BIRTHS_BYTES / sizeof(uint64_t)];
	if (output_kinds())
		output_count(count, 0, 0);
	if (output_kinds() & KIND_PACKED)
		output_write(&(struct record){RECORD_BIRTHS,
		                              site_put_births(words, details, count),
		                              {first_id, count, maker->thread, maker->time},
		                              {maker->tag},
		                              words});
	for (size_t i = 0; output_kinds() & KIND_PLAIN && i < count; i++)
		write_plain(RECORD_INSTANCE, first_id + i, details[i], maker->thread, maker->tag);
}

static bool is_ours(uint64_t id)
{
	return output_kinds() && id >= output_first_id();
}

void object_output_deaths(void)
{
	output_count(0, deaths.objects, 0);
	if (deaths.words && output_kinds() & KIND_PACKED)
		output_write(&(struct record){RECORD_DIED,
		                              deaths.words * (uint32_t)sizeof *deaths.runs,
		                              .bytes = deaths.runs});
	deaths.objects = deaths.words = 0;
}

void object_output_died(uint64_t first_id, size_t count, const detail_t *details)
{
	if (!is_ours(first_id + count - 1))
		return;
	const size_t inherited = is_ours(first_id) ? 0 : output_first_id() - first_id;
	deaths.runs[deaths.words++] = first_id + inherited;
	deaths.runs[deaths.words++] = count - inherited;
	deaths.objects += count - inherited;
	if (deaths.words == sizeof deaths.runs / sizeof *deaths.runs)
		object_output_deaths();
	for (size_t i = inherited; output_kinds() & KIND_PLAIN && i < count; i++)
		write_plain(RECORD_DESTROY, first_id + i, details[i], WIRE_CAUSE_DIED, NULL);
}

/* Frees share clock readings as births do, which also keeps the ticker flushing them. */
static uint64_t time_of_free(void)
{
	static uint64_t tick, time;
	if (tick != PEEK(provider_ticks()->count)) {
		tick = ticker_watch();
		time = clock_now();
	}
	return time;
}

void object_output_freed(uint64_t id, const detail_t *detail)
{
	if (!is_ours(id))
		return;
	output_count(0, 1, 0);
	if (output_kinds() & KIND_PACKED)
		output_write(&(struct record){RECORD_FREED,
		                              2 * sizeof id,
		                              {time_of_free()},
		                              .bytes = (uint64_t[]){id, 1}});
	if (output_kinds() & KIND_PLAIN)
		write_plain(RECORD_DESTROY, id, *detail, WIRE_CAUSE_FREED, NULL);
}

void object_output_freed_early(const uintptr_t *addresses, size_t count, uint64_t first_id,
                               uint64_t time)
{
	static uint64_t runs[2 * LOG_CAPACITY];
	uint32_t words = 0;
	for (size_t i = 0; i < count; i++) {
		runs[words] = first_id + i;
		runs[words + 1] = 1;
		words += addresses[i] ? 0 : 2;
	}
	if (!words || !is_ours(first_id))
		return;
	output_count(0, words / 2, 0);
	output_write(&(struct record){
	        RECORD_FREED, words * (uint32_t)sizeof *runs, {time}, .bytes = runs});
}

void object_output_resized(uint64_t id, detail_t *detail, size_t size)
{
	if (!is_ours(id))
		return;
	if (output_kinds() & KIND_PACKED)
		output_write(&(struct record){RECORD_RESIZED, .numbers = {id, size}});
	if (detail)
		*detail = detail_make(detail_site(*detail), size);
	if (detail && output_kinds() & KIND_PLAIN)
		write_plain(RECORD_RESIZE, id, *detail, 0, NULL);
}
