/*
 * A second copy of one process's records, for a `gclife top` that starts during a recording. To
 * top's session, the copy looks like a process that starts at that moment. It begins with all the
 * sites and other names that the real process has written so far.
 */
#ifndef GCLIFE_MIRROR_H
#define GCLIFE_MIRROR_H

#include "format/lttng_module.h"
#include "record_log.h"

#include <glib.h>

/* Begin with all fields zero but `names`. The mirror then has no watcher. */
struct mirror {
	struct record_log *names; /* the mirror adds the records that give names */
	bool has_names;
	struct emitter *emitter; /* null unless someone is watching */
	uint64_t first_id, collections;
};

/* Call this for each record before `original` gets it. `watcher` is the slot's field. */
void mirror_take(struct mirror *mirror, struct lttng_module *lttng, const struct emitter *original,
                 uint64_t watcher, const struct record *record);
void mirror_clear(struct mirror *mirror);

#endif
