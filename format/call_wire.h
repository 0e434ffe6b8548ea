/*
 * The encoder and the decoder of the records in a gclife:calls event. docs/trace-format.md
 * describes the format. Each encoder writes at `out`, and returns the end of what it wrote.
 */
#ifndef GCLIFE_CALL_WIRE_H
#define GCLIFE_CALL_WIRE_H

#include "wire.h"

/* The tag of a record. The value of the first three is the time since the thread's last record. */
enum wire_call {
	WIRE_ENTERED, /* the function's id follows */
	WIRE_RETURNED,
	WIRE_UNWOUND,
	WIRE_DETAIL, /* the value is an enum wire_detail, and its operands follow */
};

/* All but the first describe the entry or exit that follows. */
enum wire_detail {
	WIRE_SYNC,   /* the thread's time, CPU time, objects and bytes so far */
	WIRE_IDLE,   /* how much of the time since the last record was not CPU time */
	WIRE_MADE,   /* the objects and bytes allocated since the last record */
	WIRE_VALUE,  /* an argument or the result: its sort, then its bits as a step from 0 */
	WIRE_CALLER, /* a return address */
};

static inline uint8_t *calls_put_detail(uint8_t *out, enum wire_detail detail, uint64_t operand)
{
	return wire_put(wire_put(out, detail << WIRE_TAG_BITS | WIRE_DETAIL), operand);
}

static inline uint8_t *calls_put_sync(uint8_t *out, uint64_t time, uint64_t cpu, uint64_t objects,
                                      uint64_t bytes)
{
	return wire_put(wire_put(wire_put(calls_put_detail(out, WIRE_SYNC, time), cpu), objects),
	                bytes);
}

static inline uint8_t *calls_put_made(uint8_t *out, uint64_t objects, uint64_t bytes)
{
	return wire_put(calls_put_detail(out, WIRE_MADE, objects), bytes);
}

static inline uint8_t *calls_put_value(uint8_t *out, uint64_t sort, uint64_t bits)
{
	return wire_put(calls_put_detail(out, WIRE_VALUE, sort), wire_step(0, bits));
}

static inline uint8_t *calls_put_entry(uint8_t *out, uint64_t time, uint32_t function)
{
	return wire_put(wire_put(out, time << WIRE_TAG_BITS | WIRE_ENTERED), function);
}

static inline uint8_t *calls_put_exit(uint8_t *out, uint64_t time, bool is_unwound)
{
	return wire_put(out, time << WIRE_TAG_BITS | (is_unwound ? WIRE_UNWOUND : WIRE_RETURNED));
}

/* One decoded record. Only the members that its tag and its detail call for are set. */
struct wire_call_record {
	enum wire_call tag;
	enum wire_detail detail;
	uint64_t time, function, cpu, objects, bytes, idle, sort, bits, caller;
};

static inline bool calls_get_detail(const uint8_t **in, const uint8_t *end, uint64_t detail,
                                    struct wire_call_record *record)
{
	record->detail = (enum wire_detail)detail;
	switch (detail) {
	case WIRE_SYNC:
		return wire_get(in, end, &record->time) && wire_get(in, end, &record->cpu) &&
		       wire_get(in, end, &record->objects) && wire_get(in, end, &record->bytes);
	case WIRE_IDLE:
		return wire_get(in, end, &record->idle);
	case WIRE_MADE:
		return wire_get(in, end, &record->objects) && wire_get(in, end, &record->bytes);
	case WIRE_VALUE:
		if (!wire_get(in, end, &record->sort) || !wire_get(in, end, &record->bits))
			return false;
		record->bits = wire_follow(0, record->bits);
		return true;
	case WIRE_CALLER:
		return wire_get(in, end, &record->caller);
	default:
		return false;
	}
}

/* Decodes the record at `*in`, and moves past it. Returns false if the record is malformed. */
static inline bool calls_get(const uint8_t **in, const uint8_t *end,
                             struct wire_call_record *record)
{
	uint64_t head;
	if (!wire_get(in, end, &head))
		return false;
	record->tag = (enum wire_call)(head % (1 << WIRE_TAG_BITS));
	if (record->tag == WIRE_DETAIL)
		return calls_get_detail(in, end, head >> WIRE_TAG_BITS, record);
	record->time = head >> WIRE_TAG_BITS;
	return record->tag != WIRE_ENTERED ||
	       (wire_get(in, end, &record->function) && record->function <= UINT32_MAX);
}

#endif
