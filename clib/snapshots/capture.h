/*
 * Takes a heap snapshot during one full collection.
 *
 * libgc's own marks say which objects are alive. When marking has ended, and while the world is
 * still stopped, those objects are scanned for pointers, which become the edges of the graph. The
 * collection may be one of the program's, the last one, or that of a copy of the process.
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

enum capture_reason { CAPTURE_NOTHING, CAPTURE_FOR_GROWTH, CAPTURE_FOR_REQUEST };

/*
 * Says whether the collection that is starting is to take a snapshot, if capture_during() has not
 * already asked for one. Call this at each GC_EVENT_START, before capture_observe().
 */
void capture_order(enum capture_reason reason);
/*
 * Makes the next marking in a copy of the process write a snapshot. The program's part of the stack
 * begins at `stack`, and the program paused at the time `start`. `flags` are of enum heap_end.
 */
void capture_order_in_copy(uintptr_t stack, uint64_t start, bool is_for_growth, uint32_t flags);
/*
 * Call this for every event of every collection, under libgc's lock. Returns true at the end of a
 * collection that wrote a snapshot for another reason than growth.
 */
bool capture_observe(GC_EventType event);

#endif
