/*
 * Finds the ranges of memory that one collection scans for roots.
 *
 * libgc has no function that lists them. But when libgc calls GC_push_other_roots, its static roots
 * are on its mark stack, minus the excluded ranges, and that call then pushes the threads' stacks.
 * So gclife reads the ranges from the mark stack. Ranges that libgc marks from immediately never
 * appear there, and are seen by the hook on GC_push_all_eager() instead.
 */
#ifndef GCLIFE_RANGES_H
#define GCLIFE_RANGES_H

#include "base/memory.h"
#include "base/tasks.h"
#include "format/heap_wire.h"
#include "libgc/layout.h"

#include <pthread.h>

struct range {
	struct span span;
	enum heap_root kind;
	uint32_t thread;    /* for a stack, the id of its thread */
	const void *pusher; /* the return address of the program's call that pushed it, or null */
	bool is_eager;      /* libgc marked from it immediately, so its words were copied */
	size_t copy;        /* the offset of that copy in `copies` */
};

/* An object that one of the program's mark procedures has marked. */
struct marked {
	uintptr_t address;
	const void *marker;
};

struct stopped_thread {
	uint32_t id;
	uintptr_t anchor; /* an address just above the thread's stack */
	char name[TASK_NAME_SIZE];
};

struct ranges {
	struct region all, threads, copies, marked;
	size_t count, thread_count, copied, marked_count;
	/* The collecting thread's stack, without the frames of the collection. `end` may be 0. */
	struct span own_stack;
	/* The ids of that thread and of the main thread. A copy has those of the program here. */
	uint32_t own_id, process_id;
	bool found, failed, saw_eager_push;
};

/* Returns the words of a range, as libgc saw them. */
static inline const uintptr_t *ranges_words(const struct ranges *ranges, const struct range *range)
{
	return (const void *)(range->is_eager ? (uintptr_t)ranges->copies.start + range->copy
	                                      : range->span.start);
}

/* These functions need libgc's lock. */

/*
 * Call this before marking, for each stopped thread and for the thread that collects. If the name
 * is empty, ranges_name_threads() finds it.
 */
void ranges_note_thread(struct ranges *ranges, pthread_t thread, const char *name);
/* Call these before and after marking. ranges_end_watching() may be called repeatedly. */
void ranges_begin_watching(struct ranges *ranges);
void ranges_end_watching(void);
/*
 * Does the work of GC_push_all_eager(), and keeps a copy of the words. Returns false without
 * pushing anything if this thread is not taking a snapshot, or if memory ran out.
 */
bool ranges_push_at_once(void *start, void *end, const void *caller);
/*
 * The hooks call these when the program calls GC_push_all() and GC_mark_and_push(), respectively.
 * Any of libgc's marker threads may call ranges_note_mark().
 */
void ranges_note_push(void *start, void *end, const void *caller);
void ranges_note_mark(void *address, const void *caller);
void ranges_name_threads(struct ranges *ranges);
void ranges_clear(struct ranges *ranges);

#endif
