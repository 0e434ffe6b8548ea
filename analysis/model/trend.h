/*
 * How many bytes of each site the collections left: at the peak, and at a few moments spread over
 * the run. Moments are spaced by bytes allocated, not by time, so that idling flattens no curve.
 */
#ifndef GCLIFE_TREND_H
#define GCLIFE_TREND_H

#include <stdbool.h>
#include <stdint.h>

struct process;
struct site;

/* Beside the slots, there is room for the last collection and the census. */
enum { TREND_SLOTS = 32, TREND_SAMPLES = TREND_SLOTS + 2 };
/* From here on, libgc's header advises its ignore_off_page allocators. */
enum { LARGE_BLOCK = 100 * 1000 };

/* A site is brought up to date only when its bytes change, so a collection need not visit it. */
struct site_trend {
	double bytes;   /* born and not gone */
	unsigned epoch; /* how many collections there had been when that last changed */
	double left;    /* by the last of those */
	double most_left, at_peak;
	double large_blocks, large_bytes;
	uint64_t largest;
	double samples[TREND_SAMPLES];
};

/* Collections are counted from 1 here. */
struct trend {
	double allocated, slot_width; /* bytes */
	unsigned settled, peak;
	unsigned samples, sampled[TREND_SAMPLES];
};

void trend_born(struct site *site, uint64_t size, double count);
/* By a free or a resize. */
void trend_changed(struct site *site, double bytes);
void trend_died(struct site *site, double bytes);
/* Once all the deaths that the latest collection found are in. */
void trend_settle(struct process *process, bool is_last);

/* What the latest collection left of a site's bytes. */
double trend_left(const struct site *site);
/* The same for the collection that left most of its process's bytes. */
double trend_at_peak(const struct site *site);
/* The same for the collection that left most of its own. */
double trend_most_left(const struct site *site);

#endif
