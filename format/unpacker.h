/*
 * Decodes one packet of gclife:packed, which packer.c and births.h have encoded. The bytes come
 * from a file, so they may be anything.
 *
 * The code is in this header so that the compiler can inline the caller's handlers. A report spends
 * much of its time here.
 */
#ifndef GCLIFE_UNPACKER_H
#define GCLIFE_UNPACKER_H

#include "wire.h"

#include <stddef.h>

/*
 * The most births that one repeat or copy may stand for, and the most to which it may bring a
 * packet. gclife writes at most 512 and 8,703, and its first release at most 1,023 and 9,215.
 */
enum { UNPACK_MOST_IN_RECORD = 1024, UNPACK_MOST_IN_EVENT = 16 * 1024 };

enum unpacked { UNPACKED_WHOLE, UNPACKED_MALFORMED, UNPACKED_OVERSIZED };

struct unpacked_birth {
	void *site; /* as the handler `site` returned it */
	uint64_t size;
};

/* The functions that receive a packet's records, in the packet's order. */
struct unpack_handlers {
	/* Looks up a site by its number, and returns it with its usual size. */
	struct unpacked_birth (*site)(void *data, uint64_t number);
	/* These three apply to the records that follow. A packet starts with time 0 and no tag. */
	void (*thread)(void *data, uint32_t thread);
	void (*tag)(void *data, const char *bytes, size_t length);
	void (*time)(void *data, uint64_t time);
	/* Receives a run of births that are alike and have consecutive ids. */
	void (*born)(void *data, uint64_t first_id, uint64_t count, struct unpacked_birth birth);
	void (*died)(void *data, uint64_t first_id, uint64_t count);
	void (*freed)(void *data, uint64_t id);
	void (*resized)(void *data, uint64_t id, uint64_t size);
};

struct unpacker {
	void *data;
	const uint8_t *at, *end;
	uint64_t cursor, time; /* the next steps start from this id and this time */
	bool has_thread, is_oversized;
	/* The run of births that the handler has not yet received. */
	struct unpacked_birth run;
	uint64_t run_first_id, run_count;
	uint64_t births;                /* how many the packet has had so far */
	struct unpacked_birth *earlier; /* the last WIRE_COPY_MAX of them */
};

#define UNPACKER_STEP static inline __attribute__((always_inline))

UNPACKER_STEP bool unpacker_get(struct unpacker *in, uint64_t *value)
{
	return wire_get(&in->at, in->end, value);
}

/* Returns false if the run of ids is empty or wraps around. */
UNPACKER_STEP bool unpacker_step_to(struct unpacker *in, uint64_t step, uint64_t count,
                                    uint64_t *id)
{
	*id = wire_follow(in->cursor, step);
	in->cursor = *id + count;
	return in->cursor > *id;
}

UNPACKER_STEP void unpacker_end_run(struct unpacker *in, const struct unpack_handlers *to)
{
	if (in->run_count)
		to->born(in->data, in->run_first_id, in->run_count, in->run);
	in->run_first_id += in->run_count;
	in->run_count = 0;
}

UNPACKER_STEP void unpacker_add(struct unpacker *in, const struct unpack_handlers *to,
                                struct unpacked_birth birth)
{
	if (birth.site != in->run.site || birth.size != in->run.size)
		unpacker_end_run(in, to);
	in->run = birth;
	in->run_count++;
	in->earlier[in->births++ % WIRE_COPY_MAX] = birth;
}

UNPACKER_STEP bool unpacker_birth(struct unpacker *in, const struct unpack_handlers *to,
                                  uint64_t site, bool has_size)
{
	struct unpacked_birth birth = to->site(in->data, site);
	if (!in->has_thread || (has_size && !unpacker_get(in, &birth.size)))
		return false;
	unpacker_add(in, to, birth);
	return true;
}

UNPACKER_STEP bool unpacker_copy(struct unpacker *in, const struct unpack_handlers *to,
                                 uint64_t count, uint64_t distance)
{
	in->is_oversized =
	        count > UNPACK_MOST_IN_RECORD || in->births + count > UNPACK_MOST_IN_EVENT;
	if (in->is_oversized || !distance || distance > in->births || distance > WIRE_COPY_MAX)
		return false;
	while (count--)
		unpacker_add(in, to, in->earlier[(in->births - distance) % WIRE_COPY_MAX]);
	return true;
}

UNPACKER_STEP bool unpacker_set(struct unpacker *in, const struct unpack_handlers *to,
                                uint64_t step, bool is_freed)
{
	uint64_t id, mask;
	if (!unpacker_get(in, &mask) || !mask || mask >> 63 ||
	    !unpacker_step_to(in, step, 64 - (unsigned)__builtin_clzll(mask), &id))
		return false;
	for (unsigned count; mask; id += count, mask >>= count) {
		id += (unsigned)__builtin_ctzll(mask);
		mask >>= __builtin_ctzll(mask);
		count = is_freed ? 1 : (unsigned)__builtin_ctzll(~mask);
		if (is_freed)
			to->freed(in->data, id);
		else
			to->died(in->data, id, count);
	}
	return true;
}

UNPACKER_STEP bool unpacker_control(struct unpacker *in, const struct unpack_handlers *to,
                                    uint64_t control, uint64_t operand)
{
	uint64_t id, size;
	switch (control) {
	case WIRE_THREAD:
		in->has_thread = true;
		to->thread(in->data, (uint32_t)operand);
		return true;
	case WIRE_TIME:
		in->time = wire_follow(in->time, operand);
		to->time(in->data, in->time);
		return true;
	case WIRE_FREED:
		if (!unpacker_step_to(in, operand, 1, &id))
			return false;
		to->freed(in->data, id);
		return true;
	case WIRE_DIED_SET:
	case WIRE_FREED_SET:
		return unpacker_set(in, to, operand, control == WIRE_FREED_SET);
	case WIRE_RESIZED:
		if (!unpacker_step_to(in, operand, 1, &id) || !unpacker_get(in, &size))
			return false;
		to->resized(in->data, id, size);
		return true;
	case WIRE_TAG:
		if (operand > (uint64_t)(in->end - in->at))
			return false;
		to->tag(in->data, (const char *)in->at, operand);
		in->at += operand;
		return true;
	default:
		return false;
	}
}

UNPACKER_STEP bool unpacker_record(struct unpacker *in, const struct unpack_handlers *to)
{
	uint64_t head, operand, id, distance = 1;
	if (!unpacker_get(in, &head))
		return false;
	const uint64_t value = head >> WIRE_TAG_BITS;
	const enum wire_tag tag = head & ((1 << WIRE_TAG_BITS) - 1);
	if (tag == WIRE_BIRTH || tag == WIRE_BIRTH_SIZED)
		return unpacker_birth(in, to, value, tag == WIRE_BIRTH_SIZED);
	if (!unpacker_get(in, &operand))
		return false;
	if (tag == WIRE_CONTROL && (value == WIRE_REPEAT || value == WIRE_COPY))
		return (value == WIRE_REPEAT || unpacker_get(in, &distance)) &&
		       unpacker_copy(in, to, operand, distance);
	unpacker_end_run(in, to);
	if (tag == WIRE_CONTROL)
		return unpacker_control(in, to, value, operand);
	if (!unpacker_step_to(in, operand, value, &id))
		return false;
	to->died(in->data, id, value);
	return true;
}

/* If the packet is faulty, the handlers still receive the records before the fault. */
UNPACKER_STEP enum unpacked unpacker_run(const uint8_t *bytes, size_t length, uint64_t first_id,
                                         const struct unpack_handlers *to, void *data)
{
	struct unpacked_birth earlier[WIRE_COPY_MAX];
	struct unpacker in = {data,
	                      bytes,
	                      bytes + length,
	                      .cursor = first_id,
	                      .run_first_id = first_id,
	                      .earlier = earlier};
	bool is_sound = true;
	while (is_sound && in.at < in.end)
		is_sound = unpacker_record(&in, to);
	unpacker_end_run(&in, to);
	return is_sound          ? UNPACKED_WHOLE
	       : in.is_oversized ? UNPACKED_OVERSIZED
	                         : UNPACKED_MALFORMED;
}

#endif
