/*
 * Sums a recording's figures over all of its processes. The counters include the processes that
 * have ended, because a counter that fell would look like a restart to Prometheus.
 */
#ifndef GCLIFE_SERVE_TOTALS_H
#define GCLIFE_SERVE_TOTALS_H

#include "scene.h"
#include "type_series.h"

struct totals {
	struct type_series *types;
	struct live_figures figures; /* the sizes of the heap are those of the running processes */
	unsigned running;
	bool knows_live; /* a collection or a snapshot has shown what is alive */

	/* The rest is private. */
	struct live_figures ended;
	GHashTable *counted; /* for each running process, what its sites had allocated */
};

void totals_start(struct totals *totals);
void totals_clear(struct totals *totals);
/* Call this once for every scene. */
void totals_update(struct totals *totals, const struct scene *scene);

#endif
