/* The hooks on GC_free and GC_realloc. */
#include "objects/release.h"
#include "hook.h"
#include "lifecycle/birth.h"

HOOK(void, GC_free, (void *object))
{
	runtime_start();
	release_free(object, libgc.GC_free);
}

HOOK(void, GC_debug_free, (void *object))
{
	runtime_start();
	release_free(object, libgc.GC_debug_free);
}

#define REALLOC_HOOK(name, params, args, bytes)                                                    \
	HOOK(void *, name, params)                                                                 \
	{                                                                                          \
		struct call call;                                                                  \
		if (!call_enter(&call, CALLER, ENTRY_PUBLIC))                                      \
			return libgc.name args;                                                    \
		uint64_t id = release_begin_move(old);                                             \
		void *object = libgc.name args;                                                    \
		const bool is_gone = object != old && (object || !(bytes));                        \
		if (id)                                                                            \
			release_end_move(id, is_gone, object == old, bytes);                       \
		if (object && is_gone)                                                             \
			call_birth(&call, object, bytes);                                          \
		call_leave(&call);                                                                 \
		return object;                                                                     \
	}

LIBGC_REALLOCATORS(REALLOC_HOOK)
