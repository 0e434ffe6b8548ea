/* One request of the program's to an allocator, from the entry of the hook until its return. */
#ifndef GCLIFE_REQUEST_H
#define GCLIFE_REQUEST_H

#include "base/activity.h"
#include "stacks/origin.h"

struct request {
	struct origin origin;
	enum activity outer;
	size_t written; /* how much of the object libgc has filled in, or more */
};

/* libgc calls its own exported functions, and those calls come through the hooks too. */
enum entry {
	ENTRY_COMMON, /* GC_malloc, GC_malloc_atomic or GC_malloc_kind */
	ENTRY_PUBLIC, /* another allocator, which libgc calls only for a program that passed us by
	               */
	ENTRY_REFILL, /* one that libgc also calls to stock its free lists */
};

/* Returns false if the request is not to be recorded. The hook then only passes it on. */
bool request_enter(struct request *request, const void *caller, const void *frame,
                   enum entry entry);
void request_leave(const struct request *request);
/* Counts the bytes of a new object towards the next collection of --collect-every. */
void request_count_bytes(size_t size);

#endif
