/* Decodes the records of one gclife:packed event. clib/trace/wire.h has the format. */
#ifndef GCLIFE_UNPACK_H
#define GCLIFE_UNPACK_H

#include "model/model.h"

struct packed {
	const uint8_t *bytes;
	size_t length;
	uint64_t first_id;
	uint64_t clock_offset; /* from the process's clock to the trace's */
};

/* False if the records are malformed; those before the fault have been taken. */
bool unpack(struct process *process, const struct packed *packed);

#endif
