/*
 * Measures the roots that each collection scans: static data, registered and pushed ranges, and the
 * stacks of threads and fibers.
 *
 * The ranges are found as snapshots/ranges.h finds them, on libgc's mark stack and in the hooks on
 * its functions for pushing. But their words are neither copied nor read. Only when the roots are
 * large and have changed does a collection take an inventory, which large_roots.h and
 * waiting_stacks.h fill in. Every function needs libgc's lock.
 */
#ifndef GCLIFE_ROOT_METER_H
#define GCLIFE_ROOT_METER_H

#include "libgc/libgc.h"
#include "root_range.h"

/*
 * Call this for every event of every collection. At GC_EVENT_MARK_START it must come after anything
 * else that replaces libgc's callback for other roots.
 */
void root_meter_observe(GC_EventType event);
/* Restores libgc's callback for other roots, in case marking has ended without calling it. */
void root_meter_remove_callback(void);
/* The hooks on GC_push_all() and GC_push_all_eager() call this. */
void root_meter_note_push(const void *start, const void *end, const void *caller, bool is_eager);
/* Returns the ranges of the latest collection. */
struct root_ranges root_meter_ranges(void);

#endif
