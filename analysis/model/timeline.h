/* The peaks of a quantity over time, in fixed memory: the bins double in width as time goes on. */
#ifndef GCLIFE_TIMELINE_H
#define GCLIFE_TIMELINE_H

#include <stdint.h>

enum { TIMELINE_BINS = 1024 };

struct timeline {
	uint64_t start;
	unsigned shift, used; /* a bin is 2^shift nanoseconds wide */
	double value;
	double peaks[TIMELINE_BINS];
};

/* A time earlier than that of the latest change is treated as equal to it. */
void timeline_change(struct timeline *timeline, uint64_t time, double change);
/* Returns the highest value in the interval [from, to). */
double timeline_peak(const struct timeline *timeline, uint64_t from, uint64_t to);

#endif
