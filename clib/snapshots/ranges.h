/*
 * The memory that one collection scans for roots.
 *
 * libgc has no call that lists it. But when it calls GC_push_other_roots, its static roots lie on
 * its mark stack, without what was excluded, and the threads' stacks follow. So they are read
 * there. What it marks from at once is seen by the hook on GC_push_all_eager.
 */
#ifndef GCLIFE_RANGES_H
#define GCLIFE_RANGES_H

#include "base/memory.h"
#include "format/heap_wire.h"
#include "libgc/layout.h"

#include <pthread.h>

struct range {
	struct span span;
	enum heap_root kind;
	uint32_t thread;    /* of a stack */
	const void *pusher; /* the call in the program that pushed it, or null */
	bool is_eager;      /* libgc marked from it at once, so its words as they were then ... */
	size_t copy;        /* ... lie this far into `copies` */
};

/* An object that a mark procedure of the program's has marked. */
struct marked {
	uintptr_t address;
	const void *marker;
};

struct stopped_thread {
	uint32_t id;
	uintptr_t anchor; /* an address just above its stack */
	pthread_t handle;
	char name[16];
};

struct ranges {
	struct region all, threads, copies, marked;
	size_t count, thread_count, copied, marked_count;
	struct span own_stack; /* without the frames of the collection itself; its end may be 0 */
	bool found, failed, saw_eager_push;
};

/* These need libgc's lock. */

/* Before marking: each thread that is stopped, and the one that collects. */
void ranges_note_thread(struct ranges *ranges, pthread_t thread);
/* From before marking until after it. Ending twice is like ending once. */
void ranges_begin_watching(struct ranges *ranges);
void ranges_end_watching(void);
/* As GC_push_all_eager(), and it keeps the words. False, and nothing done, outside a snapshot. */
bool ranges_push_at_once(void *start, void *end, const void *caller);
/* For the program's calls of GC_push_all() and, from any of the marking threads,
 * GC_mark_and_push(). */
void ranges_note_push(void *start, void *end, const void *caller);
void ranges_note_mark(void *address, const void *caller);
void ranges_name_threads(struct ranges *ranges);
void ranges_clear(struct ranges *ranges);

#endif
