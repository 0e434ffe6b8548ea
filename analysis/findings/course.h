/*
 * The course of a process is the moments at which each site's live bytes are known. These are the
 * collections that model/trend.h sampled, or those of its summaries. Snapshots fill the stretches
 * in which libgc did not collect, which for a program with a large initial heap may be the whole
 * run.
 */
#ifndef GCLIFE_COURSE_H
#define GCLIFE_COURSE_H

#include "curve.h"
#include "model/model.h"

struct moment {
	uint64_t time;
	uint64_t next_id;       /* of the first object that was born after it */
	double work;            /* the bytes allocated until then */
	double live_bytes;      /* of the whole process */
	unsigned sample;        /* of a collection, its index in the sites' samples */
	GHashTable *site_bytes; /* or else a pointer to a double for each site */
	bool is_snapshot;
};

struct course {
	const struct process *process;
	unsigned count;
	struct moment moments[CURVE_POINTS]; /* in the order of time */
};

struct course *course_new(const struct process *process);
void course_free(struct course *course);

double course_bytes(const struct course *course, unsigned point, const struct site *site);
/* Returns the curve of the sites from `sites` up to `end`. It has a point for each moment. */
struct curve course_curve(const struct course *course, struct site *const *sites,
                          struct site *const *end);

#endif
