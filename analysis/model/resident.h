/*
 * A process's resident memory over time, from the trace's `memory` events. However long the trace
 * is, only a bounded number of samples is kept. The peak is worked out from all of them.
 */
#ifndef GCLIFE_RESIDENT_H
#define GCLIFE_RESIDENT_H

#include "format/memory_sample.h"
#include "model.h"

/*
 * The kernel knows the highest total exactly, but that moment may lie between two samples. The
 * bytes that no sample saw are then shared out among the parts that were changing at the time.
 */
struct resident_peak {
	struct memory_sample sample; /* its parts add up to the peak */
	uint64_t estimated_bytes;    /* how many of them no sample saw */
};

struct resident {
	/* In the order of time. Samples without parts are left out once there is one with parts. */
	GArray *samples;
	struct memory_sample latest; /* with or without parts */
	struct resident_peak peak;
	uint64_t own_peak;     /* the highest total without gclife's own part */
	uint64_t earlier_peak; /* see struct memory_sample */
	uint64_t spacing;      /* a stretch of time this long keeps only its largest sample */
	struct memory_sample recent[2]; /* the last two with parts, the latest first */
};

/* Makes process->resident if there is none. */
void resident_add(struct process *process, const struct memory_sample *sample);
/* Returns the latest sample that is not later than `time`, or null if there is none. */
const struct memory_sample *resident_at(const struct resident *resident, uint64_t time);

#endif
