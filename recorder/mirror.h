/*
 * A second copy of one process's records, for a `gclife top` that comes while it is being recorded.
 * To that session it is a process that begins then, with all the names that it has given so far.
 */
#ifndef GCLIFE_MIRROR_H
#define GCLIFE_MIRROR_H

#include "format/lttng_module.h"

#include <glib.h>

/* All zero is one that nobody watches. */
struct mirror {
	GPtrArray *names;        /* records, from the process's start on */
	struct emitter *emitter; /* null unless it is watched */
	uint64_t first_id, collections;
};

/* Give it each record before `original` gets it. `watcher` is as in the slot. */
void mirror_take(struct mirror *mirror, struct lttng_module *lttng, const struct emitter *original,
                 uint64_t watcher, const struct record *record);
void mirror_clear(struct mirror *mirror);

#endif
