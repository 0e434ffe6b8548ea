/* What the recorder knows about a running process as a whole. live_counts.h keeps it up to date. */
#ifndef GCLIFE_LIVE_FIGURES_H
#define GCLIFE_LIVE_FIGURES_H

#include "format/memory_sample.h"

#include <stdbool.h>
#include <stdint.h>

enum { LIVE_PAUSE_BUCKETS = 17 };

/* Returns the longest pause of a bucket: 100 µs, 250 µs, 500 µs, 1 ms and so on up to 10 s. */
static inline uint64_t live_pause_limit(unsigned bucket)
{
	uint64_t limit = (const uint64_t[]){100000, 250000, 500000}[bucket % 3];
	for (unsigned i = 0; i < bucket / 3; i++)
		limit *= 10;
	return bucket + 1 < LIVE_PAUSE_BUCKETS ? limit : UINT64_MAX;
}

/* gclife's last collection, at the exit, is in none of the counts and times. */
struct live_figures {
	uint64_t collections, collector_ns;
	uint64_t pause_ns;                   /* the sum of all stops of the world */
	uint64_t pauses[LIVE_PAUSE_BUCKETS]; /* each stop is counted in one bucket only */
	uint64_t heap_size, free_bytes, unmapped_bytes; /* after the latest collection */
	/* How often the process dropped records. The counts of objects are exact only at 0. */
	uint64_t losses;
	bool has_live;               /* all the deaths of some collection have been read */
	struct memory_sample memory; /* a recent one that has parts, or else the latest; or zeros */
};

#endif
