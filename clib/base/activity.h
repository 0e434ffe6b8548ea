/*
 * What each thread is in the middle of. A hook reads this to tell the program's allocations from
 * libgc's own, and a signal handler reads it to tell whether the runtime's state may be half
 * changed.
 */
#ifndef GCLIFE_ACTIVITY_H
#define GCLIFE_ACTIVITY_H

#include "runtime.h"

enum activity { IN_PROGRAM, IN_LIBGC, IN_RUNTIME };

/* Only the functions below use this. */
extern HIDDEN THREAD_LOCAL struct thread_activity {
	enum activity now;
	bool is_collecting;
} thread_activity;

static inline enum activity activity_now(void)
{
	return thread_activity.now;
}

/* Begins an activity, and returns the one to give to activity_leave() afterwards. */
static inline enum activity activity_enter(enum activity inner)
{
	const enum activity outer = thread_activity.now;
	thread_activity.now = inner;
	atomic_signal_fence(memory_order_seq_cst);
	return outer;
}

/* The same for a call into libgc. A thread that is in the runtime still counts as being there. */
static inline enum activity activity_enter_libgc(void)
{
	return activity_enter(activity_now() == IN_PROGRAM ? IN_LIBGC : activity_now());
}

static inline void activity_leave(enum activity outer)
{
	atomic_signal_fence(memory_order_seq_cst);
	thread_activity.now = outer;
}

/* Whether this thread holds libgc's lock for a collection. */
static inline bool activity_is_collecting(void)
{
	return thread_activity.is_collecting;
}

static inline void activity_begin_collection(void)
{
	thread_activity.is_collecting = true;
}

/*
 * libgc sends no event when it gives up a collection. So call this also on the return from any of
 * its functions that may have collected.
 */
static inline void activity_end_collection(void)
{
	thread_activity.is_collecting = false;
}

/* Whether the thread runs the program's own code, outside any collection. */
static inline bool activity_is_plain(void)
{
	return activity_now() == IN_PROGRAM && !activity_is_collecting();
}

#endif
