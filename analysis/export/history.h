/*
 * Records what became of each site's objects, by their time of birth. Time is cut into a fixed
 * number of bins, which double in width as the trace goes on, so the memory needed does not grow.
 */
#ifndef GCLIFE_HISTORY_H
#define GCLIFE_HISTORY_H

#include "model/measure.h"
#include "model/model.h"

enum { HISTORY_BINS = 128 };

struct history {
	uint64_t start, end, width; /* nanoseconds */
	GArray *records;            /* one for each site that has objects */
	GHashTable *peaks;          /* by process */
};

/* The objects of some sites that were born in one bin. */
struct generation {
	double measures[MEASURES];
	double lifetimes[TIME_BUCKETS]; /* until they were freed or found dead */
	double ages[TIME_BUCKETS];      /* of those alive at the end */
};

struct history *history_new(struct object_observer *observer);
void history_free(struct history *history);

/* Call this when the trace has been read. Returns how many bins are in use. */
unsigned history_close(struct history *history, const struct model *model);
/* Adds the sites' objects to `generations`, which has an element for each bin. */
void history_add_generations(const struct history *history, const GPtrArray *sites,
                             struct generation *generations);
/*
 * Adds the sites' live bytes to each bin of `live`. A bin uses its collection with the most live
 * bytes. A bin without one gets the lesser of the collections before and after it, since the
 * objects may have become garbage at any time in between.
 */
void history_add_live(const struct history *history, const GPtrArray *sites, double *live);

#endif
