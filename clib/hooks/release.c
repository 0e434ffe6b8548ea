/* The hooks on GC_free, GC_realloc and their variants. */
#include "objects/release.h"
#include "base/activity.h"
#include "base/settings.h"
#include "hook.h"
#include "lifecycle/birth.h"
#include "objects/log.h"
#include "objects/sample_filter.h"
#include "objects/sampler.h"

static inline bool is_logged(enum path path)
{
	return path == PATH_PACKED || path == PATH_STACKS;
}

/* The fast path of a free, which takes no lock. Returns true if nothing remains to be recorded. */
static inline __attribute__((always_inline)) bool release_quickly(const void *object)
{
	const enum path path = path_now();
	if (is_logged(path))
		return activity_now() == IN_PROGRAM && log_free(object);
	return path == PATH_SAMPLED ? !sample_filter_may_have(object) : path == PATH_IDLE;
}

static __attribute__((noinline)) void release_slowly(void *object, const void *caller)
{
	if (is_logged(path_now()) && activity_now() == IN_PROGRAM && release_old(object))
		return;
	runtime_start();
	release_before_free(object, caller);
}

#define FREE_HOOK(name, params, args)                                                              \
	HOOK(void, name, params)                                                                   \
	{                                                                                          \
		if (!LIKELY(release_quickly(object)))                                              \
			release_slowly(object, CALLER);                                            \
		const enum activity outer = activity_enter_libgc();                                \
		libgc.name args;                                                                   \
		activity_leave(outer);                                                             \
	}

LIBGC_DEALLOCATORS(FREE_HOOK)

/*
 * With --sample, nearly every object that is resized was not sampled, and so needs no flag. For
 * such an object, this does what request_enter() would, and returns true.
 */
static inline bool enter_if_unsampled(struct request *request, const void *old, const void *caller,
                                      const void *frame)
{
	if (path_now() != PATH_SAMPLED || sample_filter_may_have(old) ||
	    request_path(caller) != PATH_SAMPLED)
		return false;
	*request = (struct request){request_enter_other(caller, frame), IN_PROGRAM, 0};
	return true;
}

static inline void *leave_unsampled(const struct request *request, void *object, bool is_new,
                                    size_t size)
{
	if (object && is_new && !sampler_passes_over(size))
		birth_record(request, object, size);
	activity_return_from_libgc();
	return object;
}

#define MOVE_HOOK(name, params, args, bytes, frees_on_failure)                                     \
	HOOK(void *, name, params)                                                                 \
	{                                                                                          \
		struct request request;                                                            \
		if (enter_if_unsampled(&request, old, CALLER, FRAME)) {                            \
			void *object = libgc.name args;                                            \
			return leave_unsampled(&request, object, object != old, bytes);            \
		}                                                                                  \
		if (!request_enter(&request, CALLER, FRAME, ENTRY_PUBLIC))                         \
			return libgc.name args;                                                    \
		if (settings.finds_hidden_pointers && libgc.GC_base(old))                          \
			request.written = libgc.GC_size(libgc.GC_base(old));                       \
		const struct move move = release_begin_move(old, request.outer == IN_PROGRAM &&    \
		                                                         is_logged(path_now()));   \
		void *object = libgc.name args;                                                    \
		const bool is_gone = object != old && (object || !(bytes) || (frees_on_failure));  \
		release_end_move(move, is_gone, object == old, bytes);                             \
		if (object && is_gone)                                                             \
			birth_record(&request, object, bytes);                                     \
		request_leave(&request);                                                           \
		return object;                                                                     \
	}

#define REALLOC_HOOK(name, params, args, bytes) MOVE_HOOK(name, params, args, bytes, false)
#define REALLOCF_HOOK(name, params, args, bytes) MOVE_HOOK(name, params, args, bytes, true)

LIBGC_REALLOCATORS(REALLOC_HOOK)
LIBGC_FREEING_REALLOCATORS(REALLOCF_HOOK)
