/* Decodes the records of one gclife:packed event. format/wire.h has the format. */
#ifndef GCLIFE_UNPACK_H
#define GCLIFE_UNPACK_H

#include "model/model.h"

struct packed {
	const uint8_t *bytes;
	size_t length;
	uint64_t first_id;
	uint64_t clock_offset; /* from the process's clock to the trace's */
};

/*
 * The most births that a repeat or a copy may stand for, and that may bring an event to. gclife
 * writes at most 512 and 8,703; its first release wrote at most 1,023 and 9,215.
 */
enum { UNPACK_MOST_IN_RECORD = 1024, UNPACK_MOST_IN_EVENT = 16 * 1024 };

enum unpacked { UNPACKED_WHOLE, UNPACKED_MALFORMED, UNPACKED_OVERSIZED };

/* The records before a fault have been taken. */
enum unpacked unpack(struct process *process, const struct packed *packed);

#endif
