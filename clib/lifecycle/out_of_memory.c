#include "out_of_memory.h"

#include "base/lock.h"
#include "base/settings.h"
#include "objects/log.h"
#include "objects/release.h"
#include "objects/tracking.h"

static THREAD_LOCAL GC_oom_func oom_handler;
static THREAD_LOCAL GC_hidden_pointer supplied;

/* The handler is the program's code, so it may allocate, exit, throw or call longjmp. */
static void *handle_out_of_memory(size_t size)
{
	/*
	 * Under a lock, the failed allocation is the runtime's own, made to register its finalizer.
	 */
	if (lock_is_held())
		return NULL;
	const uint64_t paused = release_pause_move();
	const enum activity outer =
	        activity_enter(activity_now() == IN_LIBGC ? IN_PROGRAM : activity_now());
	void *object = oom_handler(size), *base = libgc.GC_base(object);
	activity_leave(outer);
	release_resume_move(paused);
	supplied = base && tracking_kinds() && !settings.sample ? GC_HIDE_POINTER(base) : 0;
	log_interrupt();
	return object;
}

GC_oom_func out_of_memory_wrap(GC_oom_func handler)
{
	oom_handler = handler;
	return handle_out_of_memory;
}

bool out_of_memory_supplied(const void *object)
{
	if (supplied != GC_HIDE_POINTER(object))
		return false;
	supplied = 0;
	return true;
}
