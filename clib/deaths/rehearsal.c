#include "rehearsal.h"

#include "collection.h"
#include "finalizer.h"
#include "libgc.h"
#include "recording.h"

static struct {
	GC_start_callback_proc start;
	GC_on_heap_resize_proc resize;
	GC_warn_proc warn;
	GC_on_thread_event_proc thread_event;
	GC_finalizer_notifier_proc notifier;
	GC_await_finalize_proc await;
	int on_demand;
} saved;

/* Only once: what the first reports as dead is still in the heap, but no longer known. */
bool rehearsal_begin(void)
{
	static _Atomic bool spent;
	if (recording.late || settings.sample || recording_has_lost() ||
	    finalizer_has_disclaimers() || self.activity != IN_PROGRAM || self.collecting ||
	    !libgc.GC_thread_is_registered || !libgc.GC_thread_is_registered() ||
	    atomic_exchange(&spent, true))
		return false;
	saved.start = libgc.GC_get_start_callback();
	saved.resize = libgc.GC_get_on_heap_resize();
	saved.warn = libgc.GC_get_warn_proc();
	saved.thread_event = libgc.GC_get_on_thread_event();
	saved.notifier = libgc.GC_get_finalizer_notifier();
	saved.await = libgc.GC_get_await_finalize_proc();
	saved.on_demand = libgc.GC_get_finalize_on_demand();
	return true;
}

void rehearsal_undo(void)
{
	collection_resume();
	libgc.GC_set_start_callback(saved.start);
	libgc.GC_set_on_heap_resize(saved.resize);
	libgc.GC_set_warn_proc(saved.warn);
	libgc.GC_set_on_thread_event(saved.thread_event);
	libgc.GC_set_finalizer_notifier(saved.notifier);
	libgc.GC_set_await_finalize_proc(saved.await);
	libgc.GC_set_finalize_on_demand(saved.on_demand);
}
