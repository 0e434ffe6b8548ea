/*
 * Finds the unreachable objects whose finalizers are still to release memory from malloc, or file
 * descriptors. libgc does not count those when it decides to collect, so they can pile up.
 *
 * No finalizer is run or wrapped for this. The objects' own words say what they hold. The search
 * takes at most 1% of the time, and writes an event only when it has found more than before.
 */
#ifndef GCLIFE_BACKLOG_H
#define GCLIFE_BACKLOG_H

#include <stdbool.h>

/* Needs libgc's lock. Call it when marking has ended, before libgc looks at the finalizers. */
void backlog_find(bool is_last_collection);
/* Call this at the end of each collection but the last, with the logs drained and their lock held.
 */
void backlog_note_survivors(void);

#endif
