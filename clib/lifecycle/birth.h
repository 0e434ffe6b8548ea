/* One call of the program's into an allocator, from the hook's entry to the birth of its object. */
#ifndef GCLIFE_BIRTH_H
#define GCLIFE_BIRTH_H

#include "libgc/libgc.h"
#include "objects/site.h"
#include "stacks/callers.h"
#include "stacks/last_stack.h"

struct call {
	struct origin origin;
	enum activity outer;
	size_t written; /* how much of the object libgc has filled in, or more */
};

/* From the note that instrumented code left for this allocation. */
static inline struct origin origin_noted(const void *caller, const void *frame)
{
	return (struct origin){gclife_note.gclife_site,
	                       gclife_note.gclife_type,
	                       gclife_note.gclife_inner,
	                       caller,
	                       frame,
	                       0,
	                       false};
}

static inline void origin_forget(void)
{
	gclife_note.gclife_site = gclife_note.gclife_inner = NULL;
	gclife_note.gclife_type = NULL;
}

static inline struct origin origin_take(const void *caller, const void *frame)
{
	const struct origin origin = origin_noted(caller, frame);
	origin_forget();
	return origin;
}

/* Which look-up finds the site. */
enum search { SEARCH_ALL, SEARCH_CALLERS, SEARCH_STACKS };

static inline __attribute__((always_inline)) uint32_t origin_known_site(const struct origin *origin,
                                                                        enum search search)
{
	if (search == SEARCH_STACKS)
		return last_stack_site(origin);
	const struct site *site = search == SEARCH_ALL ? site_cached(origin) : NULL;
	if (!site && !origin->descriptor)
		site = callers_cached_site(origin);
	return site ? site->number : STACK_NO_SITE;
}

/* libgc calls its own exported functions, and those calls come through the hooks too. */
enum entry {
	ENTRY_COMMON, /* GC_malloc, GC_malloc_atomic or GC_malloc_kind, which are public too */
	ENTRY_PUBLIC, /* libgc calls it for a program that found a way past us */
	ENTRY_REFILL, /* libgc calls it only to stock its free lists */
};

/* False if the call is not to be recorded: the hook then only passes it on. */
bool call_enter(struct call *call, const void *caller, const void *frame, enum entry entry);
/* Records one of the call's objects. */
void call_birth(const struct call *call, void *object, size_t size);
/* The same for each object of a list, from which the program will take them unseen. */
void call_batch(const struct call *call, void *batch, size_t size);
void call_leave(const struct call *call);
/* Gives what libgc should call, at once, in place of the program's handler. */
GC_oom_func call_wrap_oom_handler(GC_oom_func handler);

#endif
