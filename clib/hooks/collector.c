/* The hooks on the libgc functions that start or control collections. */
#include "base/activity.h"
#include "checks/disabled.h"
#include "hook.h"
#include "libgc/free_lists.h"
#include "libgc/hazard.h"
#include "libgc/state.h"
#include "lifecycle/fork.h"
#include "lifecycle/out_of_memory.h"
#include "lifecycle/precedence.h"
#include "objects/collection.h"
#include "objects/heap_growth.h"
#include "objects/warning.h"
#include "snapshots/snapshot.h"

/* A library's constructor may call this before the runtime's constructor has run. */
HOOK(void, GC_init, (void))
{
	runtime_start();
	libgc.GC_init();
}

HOOK(void, GC_gcollect, (void))
{
	if (runtime_start() && activity_is_plain())
		snapshot_if_asked();
	precedence_yield();
	libgc.GC_gcollect();
	activity_end_collection();
}

HOOK(int, GC_try_to_collect, (GC_stop_func should_stop))
{
	runtime_start();
	precedence_yield();
	const int has_collected = libgc.GC_try_to_collect(should_stop);
	activity_end_collection();
	return has_collected;
}

/*
 * libgc itself turns collection off for a moment as a thread starts. Its creator waits for that,
 * and may be the runtime with the records lock held.
 */
static void note_switch(const void *caller)
{
	if (libgc_contains(caller))
		return;
	fork_notice();
	disabled_note_call();
}

HOOK(void, GC_disable, (void))
{
	runtime_start();
	libgc.GC_disable();
	note_switch(CALLER);
}

HOOK(void, GC_enable, (void))
{
	runtime_start();
	libgc.GC_enable();
	note_switch(CALLER);
}

HOOK(void, GC_set_disable_automatic_collection, (int value))
{
	runtime_start();
	libgc.GC_set_disable_automatic_collection(value);
	fork_notice();
	disabled_note_automatic(value);
}

/*
 * libgc calls this each time that it is about to call the out-of-memory handler, so the program's
 * handler can be wrapped here.
 */
HOOK(GC_oom_func, GC_get_oom_fn, (void))
{
	runtime_start();
	const GC_oom_func handler = libgc.GC_get_oom_fn();
	return libgc_contains(CALLER) && !libgc_contains((const void *)handler)
	               ? out_of_memory_wrap(handler)
	               : handler;
}

HOOK(void, GC_set_on_collection_event, (GC_on_collection_event_proc hook))
{
	runtime_start();
	shared_hook_set_for_program(collection_shared_hook(), (any_function *)hook);
}

HOOK(GC_on_collection_event_proc, GC_get_on_collection_event, (void))
{
	runtime_start();
	return (GC_on_collection_event_proc)shared_hook_get_for_program(collection_shared_hook());
}

HOOK(void, GC_set_warn_proc, (GC_warn_proc hook))
{
	runtime_start();
	shared_hook_set_for_program(warning_shared_hook(), (any_function *)hook);
}

HOOK(GC_warn_proc, GC_get_warn_proc, (void))
{
	runtime_start();
	return (GC_warn_proc)shared_hook_get_for_program(warning_shared_hook());
}

HOOK(void, GC_set_on_heap_resize, (GC_on_heap_resize_proc hook))
{
	runtime_start();
	shared_hook_set_for_program(heap_growth_shared_hook(), (any_function *)hook);
}

HOOK(GC_on_heap_resize_proc, GC_get_on_heap_resize, (void))
{
	runtime_start();
	return (GC_on_heap_resize_proc)shared_hook_get_for_program(heap_growth_shared_hook());
}

HOOK(int, GC_expand_hp, (size_t bytes))
{
	runtime_start();
	state_note_expansion_by(CALLER);
	return heap_growth_on_request(bytes);
}

/* libgc has no getter for the maximum. It also calls this itself, for GC_MAXIMUM_HEAP_SIZE. */
HOOK(void, GC_set_max_heap_size, (GC_word bytes))
{
	runtime_start();
	state_note_maximum(bytes);
	libgc.GC_set_max_heap_size(bytes);
}

HOOK(void, GC_atfork_child, (void))
{
	runtime_start();
	libgc.GC_atfork_child();
	hazard_note_fork_handled();
}

HOOK(void, GC_set_all_interior_pointers, (int value))
{
	runtime_start();
	if (libgc.GC_is_init_called() && !value != !libgc.GC_get_all_interior_pointers())
		free_lists_give_up();
	libgc.GC_set_all_interior_pointers(value);
}

/*
 * Manual dirty bits rule out the shortcut to the free lists. The setting takes effect at
 * GC_enable_incremental(), which may come long after GC_init(), so the shortcut ends at once.
 */
HOOK(void, GC_set_manual_vdb_allowed, (int value))
{
	runtime_start();
	if (value)
		free_lists_give_up();
	libgc.GC_set_manual_vdb_allowed(value);
}

/* The callback is the program's code, but it runs under libgc's lock, so it counts as IN_LIBGC. */
HOOK(void *, GC_call_with_alloc_lock, (GC_fn_type callback, void *data))
{
	runtime_start();
	precedence_yield();
	const enum activity outer = activity_enter_libgc();
	void *result = libgc.GC_call_with_alloc_lock(callback, data);
	activity_leave(outer);
	return result;
}
