/*
 * Numbers for the places where objects are made.
 *
 * A site in the trace is a distinct combination of descriptor (or caller), type and call stack.
 * Its texts are copied, because the library that they came from may be unloaded.
 */
#ifndef GCLIFE_SITE_H
#define GCLIFE_SITE_H

#include "runtime.h"
#include "table.h"

/* What is known about an allocation when it reaches a hook. */
struct origin {
	const struct gclife_site *descriptor; /* null in code that is not instrumented */
	const char *type;
	const void *caller;
};

struct site {
	struct node node;
	const void *place; /* the descriptor, or else the caller */
	const char *given_type;
	struct stack *stack;
	uint32_t number;
	uint32_t line;
	size_t usual_size; /* the first that was seen; a birth of this size need not state it */
	const void *caller;
	const char *type, *file, *function, *host; /* empty where unknown */
	const char *label;                         /* file:line, or module+offset */
	uint32_t written; /* the generation of output that last described it */
};

enum { SITE_CACHE_SIZE = 1 << 13 };
extern const struct site *_Atomic *site_cache;
extern struct region sites_by_number;

static inline const void *origin_place(const struct origin *origin)
{
	return origin->descriptor ? (const void *)origin->descriptor : origin->caller;
}

static inline size_t site_cache_slot(const void *place, const char *type)
{
	return (((uintptr_t)place ^ (uintptr_t)type << 3) * 0x9e3779b97f4a7c15) >> 51;
}

/* The site, if it is without a stack and was looked up lately. Takes no lock. */
static inline const struct site *site_cached(const struct origin *origin)
{
	const void *place = origin_place(origin);
	const struct site *site = atomic_load_explicit(
	        &site_cache[site_cache_slot(place, origin->type)], memory_order_acquire);
	return site && site->place == place && site->given_type == origin->type ? site : NULL;
}

/* The rest need the records lock. */

static inline struct site *site_numbered(uint32_t number)
{
	return ((struct site **)sites_by_number.start)[number];
}

bool site_start(void);
/* Null when memory or numbers have run out. */
const struct site *site_find(const struct origin *origin, struct stack *stack, size_t size);
/* After a library is unloaded, its addresses may come to mean something else. */
void site_forget_places(void);

#endif
