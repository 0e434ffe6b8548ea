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

static void add_died(struct packer *packer, const uint64_t *runs, size_t words)
{
	for (size_t i = 0; i + 1 < words; i += 2) {
		uint8_t *out = wire_put_head(begin(packer, RECORD_MAX), WIRE_DIED, runs[i + 1]);
		end(packer, wire_put(out, step_to(packer, runs[i], runs[i + 1])));
	}
}

static void add_freed(struct packer *packer, const uint64_t *runs, size_t words, uint64_t time)
{
	for (size_t i = 0; i + 1 < words; i += 2)
		for (uint64_t id = runs[i];
		     id - runs[i] < runs[i + 1] && id - runs[i] < LOG_CAPACITY; id++) {
			uint8_t *out = put_time(packer, begin(packer, 2 * RECORD_MAX), time);
			end(packer, put_control(out, WIRE_FREED, step_to(packer, id, 1)));
		}
}

void packer_add(struct packer *packer, const struct record *record)
{
	if (record->kind == RECORD_BIRTHS) {
		add_births(packer, record);
	} else if (record->kind == RECORD_DIED) {
		add_died(packer, record->bytes, record->length / sizeof(uint64_t));
	} else if (record->kind == RECORD_FREED) {
		add_freed(packer, record->bytes, record->length / sizeof(uint64_t),
		          record->freed.time);
	} else if (record->kind == RECORD_RESIZED) {
		uint8_t *out = begin(packer, RECORD_MAX);
		out = put_control(out, WIRE_RESIZED, step_to(packer, record->resized.id, 1));
		end(packer, wire_put(out, record->resized.size));
	} else {
		flush(packer);
	}
}
