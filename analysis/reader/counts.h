/*
 * Under `gclife record` the processes also count their objects in shared memory, without LTTng. The
 * totals are saved in a hidden file of the trace. They give the size of a loss even if the last
 * events were lost too.
 */
#ifndef GCLIFE_COUNTS_H
#define GCLIFE_COUNTS_H

#include "model/counts.h"

#include <glib.h>

/* In both functions, `trace` is the folder that has the trace's metadata. */
bool counts_write(const char *trace, const struct counts *counts, GError **error);
/* Adds the trace's totals to `sum`. It adds nothing if the file is missing or unreadable. */
void counts_add(struct counts *sum, const char *trace);

#endif
