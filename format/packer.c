#include "packer.h"

#include <string.h>

enum {
	RECORD_MAX = 3 * WIRE_VARINT_MAX,
	/*
	 * A program that writes to LTTng itself loses its unfinished packet and its threads' logs
	 * to a SIGKILL. This limit keeps that loss small.
	 */
	BIRTHS_PER_PACKET = 8192,
};

static uint8_t *bytes_of(struct packer *packer)
{
	return (uint8_t *)packer->words;
}

static void begin_packet(struct packer *packer, uint64_t sequence, uint64_t next_id)
{
	packer->sequence = sequence;
	packer->first_id = packer->cursor = packer->next_id = next_id;
	packer->time = packer->thread = packer->length = 0;
	*packer->tag = 0;
}

void packer_start(struct packer *packer, void (*send)(struct packer *), uint64_t next_id)
{
	packer->send = send;
	begin_packet(packer, 0, next_id);
}

static void flush(struct packer *packer)
{
	if (!packer->length)
		return;
	memset(bytes_of(packer) + packer->length, 0, -(size_t)packer->length % sizeof(uint64_t));
	packer->send(packer);
	begin_packet(packer, packer->sequence + 1, packer->next_id);
}

void packer_skip(struct packer *packer)
{
	flush(packer);
	packer->sequence++;
}

static uint8_t *begin(struct packer *packer, size_t bytes)
{
	if (packer->length + bytes > sizeof packer->words)
		flush(packer);
	return bytes_of(packer) + packer->length;
}

static void end(struct packer *packer, const uint8_t *out)
{
	packer->length = (uint32_t)(out - bytes_of(packer));
}

static uint8_t *put_control(uint8_t *out, enum wire_control control, uint64_t operand)
{
	return wire_put(wire_put_head(out, WIRE_CONTROL, control), operand);
}

static uint8_t *put_time(struct packer *packer, uint8_t *out, uint64_t time)
{
	if (time != packer->time)
		out = put_control(out, WIRE_TIME, wire_step(packer->time, time));
	packer->time = time;
	return out;
}

static uint8_t *put_tag(struct packer *packer, uint8_t *out, const char *tag)
{
	if (strncmp(tag, packer->tag, WIRE_TEXT_MAX) == 0)
		return out;
	const size_t length = strnlen(tag, WIRE_TEXT_MAX);
	*(char *)mempcpy(packer->tag, tag, length) = 0;
	return mempcpy(put_control(out, WIRE_TAG, length), tag, length);
}

static uint64_t step_to(struct packer *packer, uint64_t id, uint64_t count)
{
	const uint64_t step = wire_step(packer->cursor, id);
	packer->cursor = id + count;
	return step;
}

static void add_births(struct packer *packer, const struct record *record)
{
	const uint64_t first_id = record->births.first_id;
	const uint32_t thread = (uint32_t)record->births.thread;
	if (!record->length || record->length > BIRTHS_BYTES)
		return;
	if (first_id != packer->next_id) {
		flush(packer);
		begin_packet(packer, packer->sequence, first_id);
	}
	uint8_t *out =
	        put_tag(packer, begin(packer, 3 * RECORD_MAX + WIRE_TEXT_MAX + record->length),
	                record->births.tag ? record->births.tag : "");
	if (thread != packer->thread)
		out = put_control(out, WIRE_THREAD, thread);
	packer->thread = thread;
	end(packer,
	    mempcpy(put_time(packer, out, record->births.time), record->bytes, record->length));
	packer->next_id += record->births.count;
	if (packer->next_id - packer->first_id >= BIRTHS_PER_PACKET)
		flush(packer);
}

/* Objects that died or were freed, and whose ids lie close together. */
struct gone {
	bool is_freed;
	uint64_t time; /* of the frees */
	uint64_t first_id, mask;
};

/* A mask of this many bits takes 8 bytes. A record of one run or one free takes at least 2. */
enum { MASK_BITS = 56, MASK_BITS_FOR_RECORD = 14 };

static void put_died(struct packer *packer, uint64_t id, uint64_t count)
{
	uint8_t *out = wire_put_head(begin(packer, RECORD_MAX), WIRE_DIED, count);
	end(packer, wire_put(out, step_to(packer, id, count)));
}

static uint8_t *begin_gone(struct packer *packer, const struct gone *gone)
{
	uint8_t *out = begin(packer, 2 * RECORD_MAX);
	return gone->is_freed ? put_time(packer, out, gone->time) : out;
}

/* Writes the objects as one set, or as separate records if those are shorter. */
static void put_gone(struct packer *packer, struct gone *gone)
{
	const uint64_t mask = gone->mask, starts = gone->is_freed ? mask : mask & ~(mask << 1);
	const unsigned span = mask ? 64 - (unsigned)__builtin_clzll(mask) : 0;
	gone->mask = 0;
	if ((unsigned)__builtin_popcountll(starts) > 1 + span / MASK_BITS_FOR_RECORD) {
		uint8_t *out = begin_gone(packer, gone);
		out = put_control(out, gone->is_freed ? WIRE_FREED_SET : WIRE_DIED_SET,
		                  step_to(packer, gone->first_id, span));
		end(packer, wire_put(out, mask));
		return;
	}
	for (uint64_t left = starts; left; left &= left - 1) {
		const unsigned bit = (unsigned)__builtin_ctzll(left);
		if (gone->is_freed) {
			uint8_t *out = begin_gone(packer, gone);
			end(packer,
			    put_control(out, WIRE_FREED, step_to(packer, gone->first_id + bit, 1)));
		} else {
			put_died(packer, gone->first_id + bit,
			         (unsigned)__builtin_ctzll(~(mask >> bit)));
		}
	}
}

static void add_run(struct packer *packer, struct gone *gone, uint64_t id, uint64_t count)
{
	for (uint64_t taken; count; id += taken, count -= taken) {
		if (id - gone->first_id >= MASK_BITS || gone->mask >> (id - gone->first_id))
			put_gone(packer, gone);
		if (!gone->mask)
			gone->first_id = id;
		const uint64_t bit = id - gone->first_id;
		taken = count < MASK_BITS - bit ? count : MASK_BITS - bit;
		gone->mask |= ((UINT64_C(1) << taken) - 1) << bit;
	}
}

static void add_gone(struct packer *packer, const struct record *record, struct gone gone)
{
	const uint64_t *run = record->bytes;
	for (size_t left = record->length / (2 * sizeof *run); left; left--, run += 2) {
		if (gone.is_freed || run[1] < MASK_BITS / 2) {
			add_run(packer, &gone, run[0],
			        run[1] < LOG_CAPACITY ? run[1] : LOG_CAPACITY);
		} else {
			put_gone(packer, &gone);
			put_died(packer, run[0], run[1]);
		}
	}
	put_gone(packer, &gone);
}

void packer_add(struct packer *packer, const struct record *record)
{
	if (record->kind == RECORD_BIRTHS) {
		add_births(packer, record);
	} else if (record->kind == RECORD_DIED) {
		add_gone(packer, record, (struct gone){.is_freed = false});
	} else if (record->kind == RECORD_FREED) {
		add_gone(packer, record,
		         (struct gone){.is_freed = true, .time = record->freed.time});
	} else if (record->kind == RECORD_RESIZED) {
		uint8_t *out = begin(packer, RECORD_MAX);
		out = put_control(out, WIRE_RESIZED, step_to(packer, record->resized.id, 1));
		end(packer, wire_put(out, record->resized.size));
	} else {
		flush(packer);
	}
}
