/*
 * Tracks how many of each site's bytes were live after a few collections that are spread over
 * the run. The samples are spaced by bytes allocated and not by time, so that
 * an idle period does not flatten a curve.
 */
#ifndef GCLIFE_TREND_H
#define GCLIFE_TREND_H

#include "gauge.h"

#include <stdbool.h>
#include <stdint.h>

struct process;
struct site;

/* The two extra samples are for the program's latest collection and gclife's last one. */
enum { TREND_SLOTS = 32, TREND_SAMPLES = TREND_SLOTS + 2 };
/* libgc's header recommends its ignore_off_page allocators from this size on. */
enum { LARGE_BLOCK = 100 * 1000 };

struct site_trend {
	struct gauge live;
	double large_blocks, large_bytes;
	uint64_t largest;
	double samples[TREND_SAMPLES];
};

/* Collections are counted from 1 here. */
struct trend {
	double allocated, slot_width; /* bytes */
	unsigned settled;
	unsigned fullest; /* the full collection that left the most live bytes, or 0 */
	unsigned samples, sampled[TREND_SAMPLES];
};

void trend_born(struct site *site, uint64_t size, double count);
/* Call this when all the deaths of the latest collection have been counted. */
void trend_settle(struct process *process, bool is_last);

/* Returns the site's live bytes after the latest collection. */
double trend_left(const struct site *site);

#endif
