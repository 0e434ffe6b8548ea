/*
 * Tracks how many of each site's bytes were live after collections: at the peak, and at a few
 * samples spread over the run. The samples are spaced by bytes allocated and not by time, so that
 * an idle period does not flatten a curve.
 */
#ifndef GCLIFE_TREND_H
#define GCLIFE_TREND_H

#include <stdbool.h>
#include <stdint.h>

struct process;
struct site;

/* The two extra samples are for the program's latest collection and gclife's last one. */
enum { TREND_SLOTS = 32, TREND_SAMPLES = TREND_SLOTS + 2 };
/* libgc's header recommends its ignore_off_page allocators from this size on. */
enum { LARGE_BLOCK = 100 * 1000 };

/*
 * This is updated only when the site's bytes change, so that a collection need not visit every
 * site.
 */
struct site_trend {
	double bytes;   /* born and not gone */
	unsigned epoch; /* the number of collections when `bytes` last changed */
	double left;    /* bytes live after the last of those collections */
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
/* Counts a free or a resize. */
void trend_changed(struct site *site, double bytes);
void trend_died(struct site *site, double bytes);
/* Call this when all the deaths of the latest collection have been counted. */
void trend_settle(struct process *process, bool is_last);

/* Returns the site's live bytes after the latest collection. */
double trend_left(const struct site *site);
/* Returns them for the collection after which the whole process had the most live bytes. */
double trend_at_peak(const struct site *site);
/* Returns the most live bytes that the site had after any collection. */
double trend_most_left(const struct site *site);

#endif
