/*
 * The memory that one collection scans for roots.
 *
 * libgc has no call that lists it. But when it calls GC_push_other_roots, its static roots lie on
 * its mark stack, without what was excluded, and the threads' stacks follow. So they are read
 * there.
 */
#ifndef GCLIFE_RANGES_H
#define GCLIFE_RANGES_H

#include "base/memory.h"
#include "libgc/layout.h"
#include "trace/heap_wire.h"

struct range {
	struct span span;
	enum heap_root kind;
	uint32_t thread; /* of a stack */
};

struct stopped_thread {
	uint32_t id;
	uintptr_t anchor; /* an address just above its stack */
	char name[16];
};

struct ranges {
	struct region all, threads;
	size_t count, thread_count;
	struct span own_stack; /* without the frames of the collection itself; its end may be 0 */
	const void *here;      /* among those frames */
	bool found, failed;
};

/* These need libgc's lock. */

/* Before marking: each thread that is stopped, and the one that collects. */
void ranges_note_thread(struct ranges *ranges, pthread_t thread);
/* From before marking until after it. Ending twice is like ending once. */
void ranges_begin_watching(struct ranges *ranges);
void ranges_end_watching(void);
void ranges_clear(struct ranges *ranges);

#endif
