/*
 * Takes a heap snapshot during one full collection.
 *
 * libgc's own marks say which objects are alive. When marking has ended, and while the world is
 * still stopped, those objects are scanned for pointers, which become the edges of the graph. The
 * snapshot is written when the collection is over.
 */
#ifndef GCLIFE_CAPTURE_H
#define GCLIFE_CAPTURE_H

#include "libgc/libgc.h"

/* When a snapshot is taken. After main() has returned, the thread's stack is not a root. */
enum moment { MOMENT_RUNNING, MOMENT_EXIT, MOMENT_AFTER_MAIN };

/*
 * Calls `collect`, and takes a snapshot in the collection that it runs. Returns true if a snapshot
 * was written. The caller must hold no lock.
 */
bool capture_during(void (*collect)(void *), void *data, enum moment moment);
/*
 * Installs the callback through which libgc reports the threads that it stops. The caller may hold
 * the control lock, but no other.
 */
void capture_prepare(void);
/*
 * Call this for every event of every collection, under libgc's lock. With --heap, it also takes the
 * snapshots that growth.h calls for.
 */
void capture_observe(GC_EventType event);

#endif
