/* A bounded number of samples of a process's resident memory, from the whole run. */
#ifndef GCLIFE_MEMORY_HISTORY_H
#define GCLIFE_MEMORY_HISTORY_H

#include "format/memory_sample.h"

#include <glib.h>

/*
 * `samples` is an array of struct memory_sample. The first, the latest and the one with the highest
 * peak always stay. The others are thinned, and the older ones more than the newer.
 */
void memory_history_add(GArray *samples, const struct memory_sample *sample);

#endif
