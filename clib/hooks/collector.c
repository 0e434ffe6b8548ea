/* The hooks on libgc's functions that neither allocate nor finalize. */
#include "features/heap/snapshot.h"
#include "hook.h"
#include "libgc/roots.h"
#include "lifecycle/last_collection.h"
#include "objects/collection.h"

/* A library's constructor may come before ours. */
HOOK(void, GC_init, (void))
{
	runtime_start();
	libgc.GC_init();
}

HOOK(void, GC_gcollect, (void))
{
	if (!runtime_start() || self.activity != IN_PROGRAM || self.collecting ||
	    !snapshot_if_asked())
		libgc.GC_gcollect();
}

HOOK(void, GC_set_on_collection_event, (GC_on_collection_event_proc hook))
{
	runtime_start();
	collection_set_program_hook(hook);
}

HOOK(GC_on_collection_event_proc, GC_get_on_collection_event, (void))
{
	runtime_start();
	return collection_program_hook();
}

HOOK(void, GC_set_handle_fork, (int value))
{
	runtime_start();
	last_collection_note_fork_handling(value != 0);
	libgc.GC_set_handle_fork(value);
}

/* The callback is the program's code, but runs under libgc's lock. */
HOOK(void *, GC_call_with_alloc_lock, (GC_fn_type callback, void *data))
{
	runtime_start();
	const enum activity outer = activity_enter_libgc();
	void *result = libgc.GC_call_with_alloc_lock(callback, data);
	self.activity = outer;
	return result;
}

HOOK(void, GC_register_has_static_roots_callback, (GC_has_static_roots_func filter))
{
	runtime_start();
	roots_set_program_filter(filter);
}

HOOK(void, GC_exclude_static_roots, (void *start, void *end))
{
	runtime_start();
	roots_note_program_exclusion();
	libgc.GC_exclude_static_roots(start, end);
}
