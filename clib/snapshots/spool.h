/* Gathers the records of a snapshot into packets, and passes each full packet to the outlet. */
#ifndef GCLIFE_SPOOL_H
#define GCLIFE_SPOOL_H

#include "base/memory.h"
#include "base/runtime.h"
#include "format/heap_wire.h"
#include "format/record.h"

enum {
	SPOOL_TEXT_MAX = 120,
	SPOOL_RECORD_MAX = HEAP_VALUE_BYTES + 4 * WIRE_VARINT_MAX + sizeof(heap_check_t)
};

struct spool {
	struct region packets;
	size_t count;
	uint8_t *out, *limit; /* the write position in the last packet, and where it is full */
	enum heap_part part;
	/* The outlet cannot be used now, so full packets stay in memory until spool_send(). */
	bool holds_back;
	bool failed; /* memory ran out, and records were dropped */
};

/* Starts a new packet for the given part of the snapshot. */
void spool_begin(struct spool *spool, enum heap_part part);

/*
 * Makes room at `out` for one more record. Returns true if that started a new packet. Each packet
 * is decoded on its own, so the caller must then restart its delta encoding.
 */
static inline bool spool_advance(struct spool *spool)
{
	if (LIKELY(spool->out < spool->limit))
		return false;
	spool_begin(spool, spool->part);
	return true;
}

static inline void spool_put(struct spool *spool, uint64_t number)
{
	spool->out = wire_put(spool->out, number);
}

static inline void spool_put_text(struct spool *spool, const char *text)
{
	const size_t length = utf8_length_within(text, SPOOL_TEXT_MAX);
	spool_put(spool, length);
	spool->out = mempcpy(spool->out, text, length);
}

/* Passes the remaining packets to the outlet, and empties the spool. */
void spool_send(struct spool *spool);
void spool_clear(struct spool *spool);

#endif
