/* The hooks that hide gclife's finalizers from the program. See objects/finalizer.h. */
#include "base/activity.h"
#include "hook.h"
#include "libgc/finalizer_table.h"
#include "objects/disclaim.h"
#include "objects/finalizer.h"

#define REGISTRATION(name, order)                                                                  \
	HOOK(void, name,                                                                           \
	     (void *object, GC_finalization_proc finalizer, void *data,                            \
	      GC_finalization_proc *old_finalizer, void **old_data))                               \
	{                                                                                          \
		runtime_start();                                                                   \
		finalizer_before_registration(object, (order) <= ORDER_IGNORE_SELF, finalizer);    \
		const enum activity outer = activity_enter_libgc();                                \
		libgc.name(object, finalizer, data, old_finalizer, old_data);                      \
		if (finalizer)                                                                     \
			finalizer_table_learn(object, order);                                      \
		activity_leave(outer);                                                             \
	}

REGISTRATION(GC_register_finalizer, ORDER_NORMAL)
REGISTRATION(GC_register_finalizer_ignore_self, ORDER_IGNORE_SELF)
REGISTRATION(GC_register_finalizer_no_order, ORDER_NONE)
REGISTRATION(GC_register_finalizer_unreachable, ORDER_UNREACHABLE)
REGISTRATION(GC_debug_register_finalizer, ORDER_NORMAL)
REGISTRATION(GC_debug_register_finalizer_ignore_self, ORDER_IGNORE_SELF)
REGISTRATION(GC_debug_register_finalizer_no_order, ORDER_NONE)
REGISTRATION(GC_debug_register_finalizer_unreachable, ORDER_UNREACHABLE)

HOOK(int, GC_invoke_finalizers, (void))
{
	runtime_start();
	return finalizer_invoke_queue();
}

HOOK(void, GC_finalize_all, (void))
{
	runtime_start();
	finalizer_withdraw();
	libgc.GC_finalize_all();
}

HOOK(void, GC_set_finalize_on_demand, (int on_demand))
{
	runtime_start();
	if (on_demand)
		finalizer_withdraw();
	libgc.GC_set_finalize_on_demand(on_demand);
}

HOOK(void, GC_set_await_finalize_proc, (GC_await_finalize_proc callback))
{
	runtime_start();
	finalizer_withdraw();
	libgc.GC_set_await_finalize_proc(callback);
}

HOOK(int, GC_register_long_link, (void **link, const void *object))
{
	runtime_start();
	finalizer_withdraw();
	return libgc.GC_register_long_link(link, object);
}

HOOK(int, GC_toggleref_add, (void *object, int is_strong))
{
	runtime_start();
	finalizer_withdraw();
	return libgc.GC_toggleref_add(object, is_strong);
}

HOOK(int, GC_debug_toggleref_add, (void *object, int is_strong))
{
	runtime_start();
	finalizer_withdraw();
	return libgc.GC_debug_toggleref_add(object, is_strong);
}

HOOK(void, GC_register_disclaim_proc, (int kind, GC_disclaim_proc callback, int mark_from_all))
{
	runtime_start();
	finalizer_note_disclaimer();
	libgc.GC_register_disclaim_proc(kind, disclaim_wrap(kind, callback), mark_from_all);
}

HOOK(void, GC_init_finalized_malloc, (void))
{
	runtime_start();
	finalizer_note_disclaimer();
	disclaim_expect_libgcs();
	libgc.GC_init_finalized_malloc();
}
