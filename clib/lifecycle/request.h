/* One allocation by the program, from the entry of the hook until its return. */
#ifndef GCLIFE_REQUEST_H
#define GCLIFE_REQUEST_H

#include "base/activity.h"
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
 * Returns false if the allocation is not to be recorded. The hook then only calls libgc, and does
 * not call request_leave().
 */
bool request_enter(struct request *request, const void *caller, const void *frame,
                   enum entry entry);
void request_leave(const struct request *request);
/* Counts the bytes of a new object towards the next collection of --collect-every. */
void request_count_bytes(size_t size);

#endif
