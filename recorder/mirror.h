/*
 * A second copy of one process's records, for a `gclife top` that starts during a recording. To
 * top's session, the copy looks like a process that starts at that moment. It begins with all the
 * sites and other names that the real process has written so far.
 */
#ifndef GCLIFE_MIRROR_H
#define GCLIFE_MIRROR_H

#include "format/lttng_module.h"

#include <glib.h>

/* A mirror with all fields zero is valid, and has no watcher. */
struct mirror {
	GPtrArray *names;        /* the records that give names, since the process's start */
	struct emitter *emitter; /* null unless someone is watching */
	uint64_t first_id, collections;
};

/* Call this for each record before `original` gets it. `watcher` is the slot's field. */
void mirror_take(struct mirror *mirror, struct lttng_module *lttng, const struct emitter *original,
                 uint64_t watcher, const struct record *record);
void mirror_clear(struct mirror *mirror);

#endif
