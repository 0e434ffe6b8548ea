/* The hooks on GC_free and GC_realloc. */
#include "objects/release.h"
#include "hook.h"
#include "lifecycle/birth.h"

#define FREE_HOOK(name, params, args)                                                              \
	HOOK(void, name, params)                                                                   \
	{                                                                                          \
		runtime_start();                                                                   \
		release_before_free(object, CALLER);                                               \
		const enum activity outer = activity_enter_libgc();                                \
		libgc.name args;                                                                   \
		self.activity = outer;                                                             \
	}

LIBGC_DEALLOCATORS(FREE_HOOK)

#define MOVE_HOOK(name, params, args, bytes, frees_on_failure)                                     \
	HOOK(void *, name, params)                                                                 \
	{                                                                                          \
		struct call call;                                                                  \
		if (!call_enter(&call, CALLER, FRAME, ENTRY_PUBLIC))                               \
			return libgc.name args;                                                    \
		const uint64_t outer = self.moving;                                                \
		if (settings.finds_hidden_pointers && libgc.GC_base(old))                          \
			call.written = libgc.GC_size(libgc.GC_base(old));                          \
		self.moving = release_begin_move(old);                                             \
		void *object = libgc.name args;                                                    \
		const bool is_gone = object != old && (object || !(bytes) || (frees_on_failure));  \
		if (self.moving)                                                                   \
			release_end_move(self.moving, is_gone, object == old, bytes);              \
		self.moving = outer;                                                               \
		if (object && is_gone)                                                             \
			call_birth(&call, object, bytes);                                          \
		call_leave(&call);                                                                 \
		return object;                                                                     \
	}

#define REALLOC_HOOK(name, params, args, bytes) MOVE_HOOK(name, params, args, bytes, false)
#define REALLOCF_HOOK(name, params, args, bytes) MOVE_HOOK(name, params, args, bytes, true)

LIBGC_REALLOCATORS(REALLOC_HOOK)
LIBGC_FREEING_REALLOCATORS(REALLOCF_HOOK)
