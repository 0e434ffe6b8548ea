#include "unpack.h"

#include "format/wire.h"
#include "model/population.h"

enum { SITE_CACHE = 256 };

struct earlier {
	struct site *site;
	uint64_t size;
};

struct decoder {
	struct process *process;
	const uint8_t *at, *end;
	uint64_t cursor;
	struct births next; /* count is 0 once they are handed on */
	struct {
		uint64_t id;
		struct site *site;
	} sites[SITE_CACHE];
	bool is_oversized;
	uint64_t births;         /* so far */
	struct earlier *earlier; /* the last WIRE_COPY_MAX of them */
};

static bool get(struct decoder *decoder, uint64_t *value)
{
	return wire_get(&decoder->at, decoder->end, value);
}

static bool get_id(struct decoder *decoder, uint64_t step, uint64_t count, uint64_t *id)
{
	*id = wire_follow(decoder->cursor, step);
	decoder->cursor = *id + count;
	return decoder->cursor > *id;
}

static struct site *site_for(struct decoder *decoder, uint64_t id)
{
	__typeof__(&decoder->sites[0]) cached = &decoder->sites[id % SITE_CACHE];
	if (cached->site && cached->id == id)
		return cached->site;
	cached->id = id;
	cached->site = process_site(decoder->process, id);
	if (!cached->site) {
		cached->site = process_add_site(decoder->process, id);
		cached->site->place = "(site lost)";
		decoder->process->contradictions++;
	}
	return cached->site;
}

static void hand_on(struct decoder *decoder)
{
	if (decoder->next.count)
		population_add(decoder->process->population, &decoder->next);
	decoder->next.first_id += decoder->next.count;
	decoder->next.count = 0;
}

/* Like births are handed on together. */
static void add_birth(struct decoder *decoder, struct earlier birth)
{
	if (birth.site != decoder->next.site || birth.size != decoder->next.size)
		hand_on(decoder);
	decoder->next.site = birth.site;
	decoder->next.size = birth.size;
	decoder->next.count++;
	decoder->earlier[decoder->births++ % WIRE_COPY_MAX] = birth;
}

static bool read_birth(struct decoder *decoder, uint64_t site, bool sized)
{
	struct earlier birth = {.site = site_for(decoder, site)};
	birth.size = birth.site->usual_size;
	if (!decoder->next.thread || (sized && !get(decoder, &birth.size)))
		return false;
	add_birth(decoder, birth);
	return true;
}

static bool copy_births(struct decoder *decoder, uint64_t count, uint64_t distance)
{
	decoder->is_oversized =
	        count > UNPACK_MOST_IN_RECORD || decoder->births + count > UNPACK_MOST_IN_EVENT;
	if (decoder->is_oversized || !distance || distance > MIN(decoder->births, WIRE_COPY_MAX))
		return false;
	while (count--)
		add_birth(decoder, decoder->earlier[(decoder->births - distance) % WIRE_COPY_MAX]);
	return true;
}

static bool read_tag(struct decoder *decoder, uint64_t length)
{
	if (length > (uint64_t)(decoder->end - decoder->at))
		return false;
	g_autofree char *name = g_strndup((const char *)decoder->at, length);
	decoder->at += length;
	decoder->next.tag = model_tag(decoder->process->model, name);
	return true;
}

static bool read_control(struct decoder *decoder, uint64_t control, uint64_t operand)
{
	struct population *population = decoder->process->population;
	uint64_t id, size;
	switch (control) {
	case WIRE_THREAD:
		decoder->next.thread = process_thread(decoder->process, (uint32_t)operand);
		return true;
	case WIRE_TIME:
		decoder->next.time = wire_follow(decoder->next.time, operand);
		return true;
	case WIRE_FREED:
		if (!get_id(decoder, operand, 1, &id))
			return false;
		population_freed(population, id, decoder->next.time);
		return true;
	case WIRE_RESIZED:
		if (!get_id(decoder, operand, 1, &id) || !get(decoder, &size))
			return false;
		population_resized(population, id, size);
		return true;
	case WIRE_TAG:
		return read_tag(decoder, operand);
	default:
		return false;
	}
}

static bool read_record(struct decoder *decoder)
{
	uint64_t head, operand, id, distance;
	if (!get(decoder, &head))
		return false;
	const uint64_t value = head >> WIRE_TAG_BITS;
	const enum wire_tag tag = head & ((1 << WIRE_TAG_BITS) - 1);
	if (tag == WIRE_BIRTH || tag == WIRE_BIRTH_SIZED)
		return read_birth(decoder, value, tag == WIRE_BIRTH_SIZED);
	if (!get(decoder, &operand))
		return false;
	if (tag == WIRE_CONTROL && value == WIRE_REPEAT)
		return copy_births(decoder, operand, 1);
	if (tag == WIRE_CONTROL && value == WIRE_COPY)
		return get(decoder, &distance) && copy_births(decoder, operand, distance);
	hand_on(decoder);
	if (tag == WIRE_CONTROL)
		return read_control(decoder, value, operand);
	if (!get_id(decoder, operand, value, &id))
		return false;
	population_died(decoder->process->population, id, value);
	return true;
}

enum unpacked unpack(struct process *process, const struct packed *packed)
{
	struct earlier earlier[WIRE_COPY_MAX];
	struct decoder decoder = {.process = process,
	                          .earlier = earlier,
	                          .at = packed->bytes,
	                          .end = packed->bytes + packed->length,
	                          .cursor = packed->first_id,
	                          .next = {.first_id = packed->first_id,
	                                   .time = packed->clock_offset,
	                                   .tag = model_tag(process->model, "")}};
	bool sound = true;
	while (sound && decoder.at < decoder.end)
		sound = read_record(&decoder);
	hand_on(&decoder);
	return sound                  ? UNPACKED_WHOLE
	       : decoder.is_oversized ? UNPACKED_OVERSIZED
	                              : UNPACKED_MALFORMED;
}
