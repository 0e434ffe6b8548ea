/*
 * What became of each site's objects, by when they were born, in memory that does not grow with the
 * trace: time is cut into bins, which double in width as it goes on.
 */
#ifndef GCLIFE_HISTORY_H
#define GCLIFE_HISTORY_H

#include "model/measure.h"
#include "model/model.h"

enum { HISTORY_BINS = 128 };

struct history {
	uint64_t start, end, width; /* nanoseconds */
	GPtrArray *sites;           /* whose `observed` is ours */
	GPtrArray *entries; /* theirs, owned here because a refused trace takes its sites with it */
	GHashTable *peaks;  /* by process */
};

/* The objects of some sites that were born in one bin. */
struct generation {
	double measures[MEASURES];
	double lifetimes[TIME_BUCKETS]; /* until they were freed or found dead */
	double ages[TIME_BUCKETS];      /* of those alive at the end */
};

struct history *history_new(struct object_observer *observer);
void history_free(struct history *history);

/* Once the trace is read: how many bins are in use. */
unsigned history_close(struct history *history, const struct model *model);
/* Adds to a generation for each bin. */
void history_add_generations(const GPtrArray *sites, struct generation *generations);
/*
 * Adds the live bytes in each bin: what was left by the collection there that left most, or without
 * one, by the last before it.
 */
void history_add_live(const struct history *history, const GPtrArray *sites, double *live);

#endif
