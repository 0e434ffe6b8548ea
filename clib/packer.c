#include "packer.h"

#include "wire.h"

#include <string.h>

enum {
	RECORD_MAX = 3 * WIRE_VARINT_MAX,
	/* With the threads' logs, this bounds what SIGKILL can take. */
	BIRTHS_PER_PACKET = 8192,
	WORTH_REPEATING = 3,
};

static uint8_t *bytes_of(struct packer *packer)
{
	return (uint8_t *)packer->packet.words;
}

void packer_start(struct packer *packer, void (*send)(const struct packet *), uint64_t next_id)
{
	memset(packer, 0, offsetof(struct packer, packet.words));
	packer->send = send;
	packer->tag = NULL;
	*packer->written_tag = 0;
	packer->packet.first_id = packer->cursor = packer->next_id = next_id;
}

void packer_flush(struct packer *packer)
{
	struct packet *packet = &packer->packet;
	if (!packet->length)
		return;
	memset(bytes_of(packer) + packet->length, 0, -(size_t)packet->length % sizeof(uint64_t));
	packer->send(packet);
	uint64_t sequence = packet->sequence + 1;
	const char *tag = packer->tag;
	packer_start(packer, packer->send, packer->next_id);
	packer->tag = tag;
	packet->sequence = sequence;
}

static uint8_t *begin(struct packer *packer, size_t records)
{
	if (packer->packet.length + records * RECORD_MAX > sizeof packer->packet.words)
		packer_flush(packer);
	return bytes_of(packer) + packer->packet.length;
}

static void end(struct packer *packer, const uint8_t *out)
{
	packer->packet.length = (uint32_t)(out - bytes_of(packer));
}

static uint8_t *put_head(uint8_t *out, enum wire_tag tag, uint64_t value)
{
	return wire_put(out, value << WIRE_TAG_BITS | tag);
}

static uint8_t *put_control(uint8_t *out, enum wire_control control, uint64_t operand)
{
	return wire_put(put_head(out, WIRE_CONTROL, control), operand);
}

static uint8_t *put_time(struct packer *packer, uint8_t *out, uint64_t time)
{
	if (time != packer->time)
		out = put_control(out, WIRE_TIME, wire_step(packer->time, time));
	packer->time = time;
	return out;
}

static uint8_t *put_tag(struct packer *packer, uint8_t *out)
{
	if (!packer->tag || strcmp(packer->tag, packer->written_tag) == 0)
		return out;
	const size_t length = strlen(packer->tag);
	memcpy(packer->written_tag, packer->tag, length + 1);
	return mempcpy(put_control(out, WIRE_TAG, length), packer->tag, length);
}

static uint64_t step_to(struct packer *packer, uint64_t id, uint64_t count)
{
	uint64_t step = wire_step(packer->cursor, id);
	packer->cursor = id + count;
	return step;
}

static uint8_t *put_births(uint8_t *out, const struct birth *births, size_t count,
                           const uint64_t *usual_sizes)
{
	for (size_t i = 0, run; i < count; i += run) {
		detail_t detail = births[i].detail;
		uint32_t site = detail_site(detail);
		if (detail_size(detail) == usual_sizes[site])
			out = put_head(out, WIRE_BIRTH, site);
		else
			out = wire_put(put_head(out, WIRE_BIRTH_SIZED, site), detail_size(detail));
		for (run = 1; i + run < count && births[i + run].detail == detail;)
			run++;
		if (run >= WORTH_REPEATING)
			out = put_control(out, WIRE_REPEAT, run - 1);
		else
			run = 1;
	}
	return out;
}

void packer_births(struct packer *packer, const struct birth *births, size_t count, uint32_t thread,
                   uint64_t time, const uint64_t *usual_sizes)
{
	/* A birth takes at most 10 bytes, and a log hands over at most LOG_CAPACITY at a time. */
	uint8_t *out = put_tag(packer, begin(packer, 5 + WIRE_TEXT_MAX / RECORD_MAX + count / 3));
	if (thread != packer->thread)
		out = put_control(out, WIRE_THREAD, thread);
	packer->thread = thread;
	end(packer, put_births(put_time(packer, out, time), births, count, usual_sizes));
	packer->next_id += count;
	packer->births += (uint32_t)count;
	if (packer->births >= BIRTHS_PER_PACKET)
		packer_flush(packer);
}

void packer_died(struct packer *packer, uint64_t first_id, uint64_t count)
{
	uint8_t *out = put_head(begin(packer, 1), WIRE_DIED, count);
	end(packer, wire_put(out, step_to(packer, first_id, count)));
}

void packer_freed(struct packer *packer, uint64_t id, uint64_t time)
{
	uint8_t *out = put_time(packer, begin(packer, 2), time);
	end(packer, put_control(out, WIRE_FREED, step_to(packer, id, 1)));
}

void packer_resized(struct packer *packer, uint64_t id, uint64_t size)
{
	uint8_t *out = begin(packer, 1);
	end(packer, wire_put(put_control(out, WIRE_RESIZED, step_to(packer, id, 1)), size));
}
