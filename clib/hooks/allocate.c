/*
 * The hooks on libgc's allocators. GC_malloc, GC_malloc_atomic and GC_malloc_kind are by far the
 * most common, so they have a fast path for each value of enum path, and take objects from libgc's
 * free lists. The other plain allocators have a fast path around their call of libgc. The rest,
 * such as the debug allocators, always use the general path.
 */
#include "base/activity.h"
#include "base/process.h"
#include "hook.h"
#include "libgc/free_lists.h"
#include "lifecycle/birth.h"
#include "lifecycle/recording.h"
#include "objects/log.h"
#include "objects/sampler.h"
#include "snapshots/snapshot.h"
#include "trace/provider.h"

/* Returns true if no session wants objects. This test is the only cost of an idle hook. */
static inline bool is_idle(enum path path)
{
	if (!LIKELY(path == PATH_IDLE) || !LIKELY(provider_is_unwanted()))
		return false;
	origin_forget();
	return true;
}

#define GENERAL_BODY(name, args, bytes, caller, entry)                                             \
	{                                                                                          \
		struct request request;                                                            \
		if (request_is_nested(caller) || is_idle(path_now()) ||                            \
		    !request_enter(&request, caller, FRAME, entry))                                \
			return libgc.name args;                                                    \
		void *object = libgc.name args;                                                    \
		request.written = __builtin_strstr(#name, "dup") ? SIZE_MAX : 0;                   \
		if (object)                                                                        \
			birth_record(&request, object, bytes);                                     \
		request_leave(&request);                                                           \
		return object;                                                                     \
	}

#define PUBLIC_HOOK(name, params, args, bytes)                                                     \
	HOOK(void *, name, params) GENERAL_BODY(name, args, bytes, CALLER, ENTRY_PUBLIC)

LIBGC_ALLOCATORS(PUBLIC_HOOK)

typedef void *allocator(size_t size, int kind, const void *caller);

/* clang-format off */
#define GENERAL(function, name, args) \
	static __attribute__((noinline)) void *function(size_t size, __attribute__((unused)) int kind, const void *caller) \
	GENERAL_BODY(name, args, size, caller, ENTRY_COMMON)
/* clang-format on */

GENERAL(general_normal, GC_malloc, (size))
GENERAL(general_atomic, GC_malloc_atomic, (size))
GENERAL(general_kind, GC_malloc_kind, (size, kind))

/*
 * The slow path of logging. It is taken when the log is not ready, as when a clock reading is due,
 * or when the site is new or has been evicted from the cache.
 */
static __attribute__((noinline)) void *log_slowly(void *object, size_t size,
                                                  const struct origin *origin)
{
	const struct request request = {*origin, IN_PROGRAM, 0};
	activity_enter(IN_LIBGC);
	snapshot_if_due();
	if (object)
		birth_record(&request, object, size);
	request_leave(&request);
	return object;
}

static inline void *log_at(struct log *log, uint32_t site, void *object, size_t size)
{
	log_append(log, (uintptr_t)object, detail_make(site, size));
	activity_leave(IN_PROGRAM);
	return object;
}

static inline __attribute__((always_inline)) void *
log_by_frames(void *object, size_t size, struct origin origin, enum search search)
{
	const uint32_t site = origin_known_site(&origin, search);
	if (!LIKELY(object && site != STACK_NO_SITE && log_is_ready() &&
	            !(size >> DETAIL_SIZE_BITS)))
		return log_slowly(object, size, &origin);
	return log_at(own_log.log, site, object, size);
}

/*
 * This function and the two allocate_by_*() functions that are not inlined are reached by tail
 * calls, so they return directly to the program. If the compiler emits an ordinary call instead, no
 * cached frame matches, and the slow path is taken.
 */

static __attribute__((noinline)) void *ask_libgc(size_t size, int kind, const void *caller,
                                                 enum search search)
{
	const struct origin origin = origin_take(caller, FRAME);
	activity_enter(IN_LIBGC);
	void *object = libgc.GC_malloc_kind(size, kind);
	activity_enter(IN_RUNTIME);
	return log_by_frames(object, size, origin, search);
}

static inline __attribute__((always_inline)) void *
allocate_by_frames(size_t size, int kind, const void *caller, enum search search)
{
	void *object = free_lists_take(size, kind);
	return LIKELY(object) ? log_by_frames(object, size, origin_take(caller, FRAME), search)
	                      : ask_libgc(size, kind, caller, search);
}

static __attribute__((noinline)) void *allocate_by_callers(size_t size, int kind,
                                                           const void *caller)
{
	return allocate_by_frames(size, kind, caller, SEARCH_ALL);
}

static __attribute__((noinline)) void *allocate_by_stack(size_t size, int kind, const void *caller)
{
	return allocate_by_frames(size, kind, caller, SEARCH_STACKS);
}

static __attribute__((noinline)) void *allocate_unsampled(size_t size, int kind)
{
	activity_enter(IN_LIBGC);
	void *object = libgc.GC_malloc_kind(size, kind);
	activity_return_from_libgc();
	return object;
}

static inline void *allocate_untracked(size_t size, int kind)
{
	void *object = free_lists_take(size, kind);
	return object ? object : libgc.GC_malloc_kind(size, kind);
}

/* Handles an idle process while some session wants objects, perhaps only another program's. */
static __attribute__((noinline)) void *
allocate_beside_session(size_t size, int kind, const void *caller, allocator *general)
{
	if (!sessions_have_refused())
		return general(size, kind, caller);
	origin_forget();
	return allocate_untracked(size, kind);
}

/*
 * The fast path, which nearly every tracked object takes. It makes only tail calls, and so needs no
 * stack frame.
 */
static inline __attribute__((always_inline)) void *allocate_tracked(size_t size, int kind,
                                                                    const void *caller)
{
	activity_enter(IN_RUNTIME);
	const struct origin origin = origin_noted(caller, NULL);
	const struct site *site = site_cached(&origin);
	if (!LIKELY(site))
		return allocate_by_callers(size, kind, caller);
	struct log *log = own_log.log;
	void *object = LIKELY(log_is_ready()) ? free_lists_take(size, kind) : NULL;
	if (!LIKELY(object))
		return ask_libgc(size, kind, caller, SEARCH_ALL);
	origin_forget();
	return log_at(log, site->number, object, size);
}

static inline __attribute__((always_inline)) void *allocate(size_t size, int kind,
                                                            const void *caller, allocator *general)
{
	const enum path path = path_now();
	void *object;
	if (LIKELY(path == PATH_PACKED && activity_now() == IN_PROGRAM))
		return allocate_tracked(size, kind, caller);
	if (is_idle(path))
		return allocate_untracked(size, kind);
	if (path == PATH_IDLE)
		return allocate_beside_session(size, kind, caller, general);
	if (!LIKELY(activity_now() == IN_PROGRAM))
		return general(size, kind, caller);
	if (path == PATH_STACKS) {
		activity_enter(IN_RUNTIME);
		return allocate_by_stack(size, kind, caller);
	}
	if (!LIKELY(path == PATH_SAMPLED && sampler_passes_over(size)))
		return general(size, kind, caller);
	origin_forget();
	return (object = free_lists_take(size, kind)) ? object : allocate_unsampled(size, kind);
}

HOOK(void *, GC_malloc, (size_t size))
{
	return allocate(size, GC_I_NORMAL, CALLER, general_normal);
}

HOOK(void *, GC_malloc_atomic, (size_t size))
{
	return allocate(size, GC_I_PTRFREE, CALLER, general_atomic);
}

HOOK(void *, GC_malloc_kind, (size_t size, int kind))
{
	return allocate(size, kind, CALLER, general_kind);
}

static inline __attribute__((always_inline)) void *log_if_sampled(void *object, size_t size,
                                                                  struct origin origin)
{
	if (!LIKELY(sampler_passes_over(size)))
		return log_slowly(object, size, &origin);
	activity_return_from_libgc();
	return object;
}

#define AND_CALLER_PARAM(...) (__VA_ARGS__, const void *caller)
#define AND_CALLER(...) (__VA_ARGS__, CALLER)

/*
 * The hook itself makes only tail calls. That matters most for the calls that libgc makes to its
 * own exported functions, of which there may be two or three for each object.
 */
/* clang-format off */
#define PLAIN_HOOK(name, params, args, bytes, entry) \
	static __attribute__((noinline)) void *general_##name AND_CALLER_PARAM params \
	GENERAL_BODY(name, args, bytes, caller, entry) \
	static __attribute__((noinline)) void *tracked_##name AND_CALLER_PARAM params \
	{ \
		const struct origin origin = request_enter_other(caller, FRAME); \
		void *object = libgc.name args; \
		activity_enter(IN_RUNTIME); \
		return log_by_frames(object, object ? (bytes) : 0, origin, SEARCH_ALL); \
	} \
	static __attribute__((noinline)) void *sampled_##name AND_CALLER_PARAM params \
	{ \
		const struct origin origin = request_enter_other(caller, FRAME); \
		void *object = libgc.name args; \
		return log_if_sampled(object, object ? (bytes) : 0, origin); \
	} \
	HOOK(void *, name, params) \
	{ \
		if (request_is_nested(CALLER)) \
			return libgc.name args; \
		const enum path path = request_path(CALLER); \
		if (LIKELY(path == PATH_PACKED)) \
			return tracked_##name AND_CALLER args; \
		if (LIKELY(path == PATH_SAMPLED)) \
			return sampled_##name AND_CALLER args; \
		return is_idle(path_now()) ? libgc.name args : general_##name AND_CALLER args; \
	}
/* clang-format on */

#define PLAIN_PUBLIC_HOOK(name, params, args, bytes)                                               \
	PLAIN_HOOK(name, params, args, bytes, ENTRY_PUBLIC)
#define PLAIN_REFILL_HOOK(name, params, args, bytes)                                               \
	PLAIN_HOOK(name, params, args, bytes, ENTRY_REFILL)

LIBGC_PLAIN_ALLOCATORS(PLAIN_PUBLIC_HOOK)
LIBGC_REFILLERS(PLAIN_REFILL_HOOK)

HOOK(int, GC_posix_memalign, (void **result, size_t alignment, size_t size))
{
	struct request request;
	if (!request_enter(&request, CALLER, FRAME, ENTRY_PUBLIC))
		return libgc.GC_posix_memalign(result, alignment, size);
	int error = libgc.GC_posix_memalign(result, alignment, size);
	if (!error)
		birth_record(&request, *result, size);
	request_leave(&request);
	return error;
}
