/* One call of the program's into an allocator, from the hook's entry to the birth of its object. */
#ifndef GCLIFE_BIRTH_H
#define GCLIFE_BIRTH_H

#include "objects/site.h"

struct call {
	struct origin origin;
	enum activity outer;
	bool is_batch;
};

/* Takes the note that instrumented code left for this allocation. */
static inline struct origin origin_take(const void *caller)
{
	struct origin origin = {gclife_note.gclife_site, gclife_note.gclife_type, caller, NULL};
	gclife_note.gclife_site = NULL;
	gclife_note.gclife_type = NULL;
	return origin;
}

/* libgc calls its own exported functions, and those calls come through the hooks too. */
enum entry {
	ENTRY_PUBLIC, /* libgc calls it for a program that found its way past us with dlsym */
	ENTRY_REFILL, /* libgc calls it only to stock its free lists */
};

/* False if the call is not to be recorded: the hook then only passes it on. */
bool call_enter(struct call *call, const void *caller, enum entry entry);
/* Records one of the call's objects. */
void call_birth(const struct call *call, void *object, size_t size);
/* The same for an object that is its own base and that the sampler, if any, has yet to see. */
void call_birth_at_base(const struct origin *origin, void *object, size_t size);
void call_leave(const struct call *call);

#endif
