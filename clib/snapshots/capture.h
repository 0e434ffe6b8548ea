/*
 * Makes a snapshot out of one full collection.
 *
 * libgc's own marks say which objects are alive. When marking has ended, and before the world goes
 * on, those objects are scanned for edges. They are written when the collection is over.
 */
#ifndef GCLIFE_CAPTURE_H
#define GCLIFE_CAPTURE_H

#include "libgc/libgc.h"

/* After main has returned, the thread's stack is no root. */
enum moment { MOMENT_RUNNING, MOMENT_EXIT, MOMENT_AFTER_MAIN };

/* Calls `collect`, and says whether it collected and a snapshot was written. Hold no lock. */
bool capture_during(void (*collect)(void *), void *data, enum moment moment);
/* Has libgc say which threads it stops. Hold no lock but the control lock. */
void capture_prepare(void);
/* Give it each event of every collection. With --heap, it takes the snapshots of growth.h. */
void capture_observe(GC_EventType event);

#endif
