/*
 * Tracks whether each thread is running the program, libgc or the runtime. A hook reads the
 * activity to tell the program's allocations from libgc's own. A signal handler reads it to tell
 * whether the runtime's state may be half updated.
 */
#ifndef GCLIFE_ACTIVITY_H
#define GCLIFE_ACTIVITY_H

#include "runtime.h"

enum activity { IN_PROGRAM, IN_LIBGC, IN_RUNTIME };

/* Access this variable only through the functions below. */
extern HIDDEN THREAD_LOCAL struct thread_activity {
	enum activity now;
	bool is_collecting;
} thread_activity;

static inline enum activity activity_now(void)
{
	return thread_activity.now;
}

/* Begins an activity. Returns the previous one, which the caller passes to activity_leave(). */
static inline enum activity activity_enter(enum activity inner)
{
	const enum activity outer = thread_activity.now;
	thread_activity.now = inner;
	atomic_signal_fence(memory_order_seq_cst);
	return outer;
}

/* Begins a call into libgc. A thread that is inside the runtime stays IN_RUNTIME. */
static inline enum activity activity_enter_libgc(void)
{
	return activity_enter(activity_now() == IN_PROGRAM ? IN_LIBGC : activity_now());
}

static inline void activity_leave(enum activity outer)
{
	atomic_signal_fence(memory_order_seq_cst);
	thread_activity.now = outer;
}

/* Returns true while this thread holds libgc's lock for a collection. */
static inline bool activity_is_collecting(void)
{
	return thread_activity.is_collecting;
}

static inline void activity_begin_collection(void)
{
	thread_activity.is_collecting = true;
}

/*
 * libgc sends no event when it abandons a collection. So this function must also be called after
 * any libgc function that may have collected.
 */
static inline void activity_end_collection(void)
{
	thread_activity.is_collecting = false;
}

/* Ends a call into libgc that the program made, and during which libgc may have collected. */
static inline void activity_return_from_libgc(void)
{
	activity_leave(IN_PROGRAM);
	activity_end_collection();
}

/* Returns true if the thread is running the program's own code, outside any collection. */
static inline bool activity_is_plain(void)
{
	return activity_now() == IN_PROGRAM && !activity_is_collecting();
}

#endif
