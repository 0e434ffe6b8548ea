/*
 * What the processes of `gclife record` counted past LTTng, in a hidden file of the trace. It gives
 * the size of a loss that took their last records too.
 */
#ifndef GCLIFE_COUNTS_H
#define GCLIFE_COUNTS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct counts {
	uint64_t born, gone;
	bool disk_was_full;
};

/* Both take the folder that has the trace's metadata. */
bool counts_write(const char *trace, const struct counts *counts, GError **error);
/* Adds nothing if the trace has none that can be read. */
void counts_add(struct counts *sum, const char *trace);

#endif
