/* The hooks on GC_free, GC_realloc and their variants. */
#include "objects/release.h"
#include "base/activity.h"
#include "base/settings.h"
#include "hook.h"
#include "lifecycle/birth.h"

#define FREE_HOOK(name, params, args)                                                              \
	HOOK(void, name, params)                                                                   \
	{                                                                                          \
		runtime_start();                                                                   \
		release_before_free(object, CALLER);                                               \
		const enum activity outer = activity_enter_libgc();                                \
		libgc.name args;                                                                   \
		activity_leave(outer);                                                             \
	}

LIBGC_DEALLOCATORS(FREE_HOOK)

#define MOVE_HOOK(name, params, args, bytes, frees_on_failure)                                     \
	HOOK(void *, name, params)                                                                 \
	{                                                                                          \
		struct request request;                                                            \
		if (!request_enter(&request, CALLER, FRAME, ENTRY_PUBLIC))                         \
			return libgc.name args;                                                    \
		if (settings.finds_hidden_pointers && libgc.GC_base(old))                          \
			request.written = libgc.GC_size(libgc.GC_base(old));                       \
		const uint64_t outer = release_begin_move(old);                                    \
		void *object = libgc.name args;                                                    \
		const bool is_gone = object != old && (object || !(bytes) || (frees_on_failure));  \
		release_end_move(outer, is_gone, object == old, bytes);                            \
		if (object && is_gone)                                                             \
			birth_record(&request, object, bytes);                                     \
		request_leave(&request);                                                           \
		return object;                                                                     \
	}

#define REALLOC_HOOK(name, params, args, bytes) MOVE_HOOK(name, params, args, bytes, false)
#define REALLOCF_HOOK(name, params, args, bytes) MOVE_HOOK(name, params, args, bytes, true)

LIBGC_REALLOCATORS(REALLOC_HOOK)
LIBGC_FREEING_REALLOCATORS(REALLOCF_HOOK)
