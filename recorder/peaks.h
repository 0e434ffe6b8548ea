/*
 * The snapshots that one process takes as its heap grows. An event cannot be withdrawn from LTTng,
 * so the snapshots wait here until the process has ended. Only the largest and two earlier ones are
 * kept.
 *
 * The list of a snapshot's objects cannot wait, because the reader knows an id only until that
 * object is gone. So the list is written at once, and is withdrawn if the snapshot is not kept.
 */
#ifndef GCLIFE_PEAKS_H
#define GCLIFE_PEAKS_H

#include "format/lttng_module.h"

#include <glib.h>

enum { PEAKS_KEPT = 3 };

/* With all fields zero, it holds no snapshot. */
struct peaks {
	GPtrArray *whole[PEAKS_KEPT],
	        *arriving; /* arrays of records; the oldest snapshot is first */
	unsigned count;
};

/* Returns which of the kept snapshots, oldest first, must make way for a new one; or -1. */
int peaks_choose_dropped(const uint64_t *marked_bytes, unsigned count);

void peaks_add(struct peaks *peaks, const struct record *record, const struct lttng_module *lttng,
               struct emitter *emitter);
/* Writes the complete snapshots, and forgets all of them. */
void peaks_write(struct peaks *peaks, const struct lttng_module *lttng, struct emitter *emitter);

#endif
