/*
 * The snapshots that one process takes as its heap grows. LTTng can take nothing back, so they wait
 * here until the process has ended, however it does, and only the largest and two earlier ones
 * stay.
 */
#ifndef GCLIFE_PEAKS_H
#define GCLIFE_PEAKS_H

#include "format/lttng_module.h"

#include <glib.h>

/* All zero is none. */
struct peaks {
	GPtrArray *whole[3], *arriving; /* of records; the oldest first */
	unsigned count;
};

void peaks_add(struct peaks *peaks, const struct record *record);
/* Writes those that are whole, and forgets all. */
void peaks_write(struct peaks *peaks, const struct lttng_module *lttng, struct emitter *emitter);

#endif
