/* One allocation by the program, from the entry of the hook until its return. */
#ifndef GCLIFE_REQUEST_H
#define GCLIFE_REQUEST_H

#include "base/activity.h"
#include "libgc/libgc.h"
#include "stacks/origin.h"

struct request {
	struct origin origin;
	enum activity outer;
	size_t written; /* at least as many bytes as libgc has filled in */
};

/*
 * The sort of allocator that was called. libgc calls its own exported functions, and those calls
 * reach the hooks too. The sort helps to tell them from the program's.
 */
enum entry {
	ENTRY_COMMON, /* GC_malloc, GC_malloc_atomic or GC_malloc_kind */
	/* Another allocator, which libgc calls only for an allocation that bypassed the hooks. */
	ENTRY_PUBLIC,
	ENTRY_REFILL, /* an allocator that libgc also calls to refill its free lists */
};

/*
 * Returns true for a call that libgc makes within a hook, which is never recorded. After a tail
 * call in libgc, the caller seems to be that hook.
 */
static inline bool request_is_nested(const void *caller)
{
	return activity_now() == IN_LIBGC && (libgc_contains(caller) || runtime_contains(caller));
}

/* Returns the path for a call. Only a call that is surely the program's own may take a fast one. */
static inline enum path request_path(const void *caller)
{
	return LIKELY(activity_now() == IN_PROGRAM && !libgc_contains(caller) &&
	              !runtime_contains(caller))
	               ? path_now()
	               : PATH_GENERAL;
}

/* Takes the place of request_enter() on a fast path, for an allocator that is not ENTRY_COMMON. */
static inline struct origin request_enter_other(const void *caller, const void *frame)
{
	struct origin origin = origin_take(caller, frame);
	origin.is_from_other_allocator = true;
	activity_enter(IN_LIBGC);
	return origin;
}

/*
 * Returns false if the allocation is not to be recorded. The hook then only calls libgc, and does
 * not call request_leave().
 */
bool request_enter(struct request *request, const void *caller, const void *frame,
                   enum entry entry);
void request_leave(const struct request *request);
/* Counts the bytes of a new object towards the next collection of --collect-every. */
void request_count_bytes(size_t size);

#endif
