/* The totals of a recording, as the recorder counted them. */
#ifndef GCLIFE_MODEL_COUNTS_H
#define GCLIFE_MODEL_COUNTS_H

#include <stdbool.h>
#include <stdint.h>

struct counts {
	uint64_t born, gone;
	bool disk_was_full;
	bool is_dump; /* the trace is from `gclife dump`, and has no counts */
};

#endif
