/* Books the records of one gclife:packed event in the model. format/unpacker.h decodes them. */
#ifndef GCLIFE_UNPACK_H
#define GCLIFE_UNPACK_H

#include "format/unpacker.h"
#include "model/model.h"

struct packed {
	const uint8_t *bytes;
	size_t length;
	uint64_t first_id;
	uint64_t clock_offset; /* as in struct event */
};

/* If the packet is faulty, the records before the fault are still booked. */
enum unpacked unpack(struct process *process, const struct packed *packed);

#endif
