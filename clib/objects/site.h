/*
 * Numbers for the places where objects are made.
 *
 * A site in the trace is a distinct combination of descriptor (or caller), type and call stack.
 * The texts that plain events need are copied, because the library that they came from may be
 * unloaded.
 */
#ifndef GCLIFE_SITE_H
#define GCLIFE_SITE_H

#include "stack.h"
#include "trace/record.h"

/* What is known about an allocation when it reaches a hook. */
struct origin {
	const struct gclife_site *descriptor; /* null in code that is not instrumented */
	const char *type;
	const void *caller;
	const uintptr_t *return_address; /* where `caller` lies on the stack, if that is known */
};

struct site {
	struct node node;
	const void *place; /* the descriptor, or else the caller */
	const char *given_type;
	struct stack *stack;
	uint32_t number;
	bool is_nit;
	const char *type;  /* empty if unknown */
	const char *label; /* file:line, or module+offset */
};

enum { SITE_CACHE_SIZE = 1 << 13 };
extern HIDDEN const struct site *_Atomic site_cache[SITE_CACHE_SIZE];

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

/* Several stacks can be equally deep at one site, so each has a set of slots. */
enum { SITE_CACHE_WAYS = 4 };

static inline const struct site *_Atomic *site_cache_set(const struct origin *origin,
                                                         const uintptr_t *return_address)
{
	const void *place = (const char *)origin_place(origin) + ((uintptr_t)return_address << 12);
	return &site_cache[site_cache_slot(place, origin->type) & -(size_t)SITE_CACHE_WAYS];
}

/* As site_cached(), for the site with the stack above a return address. */
static inline const struct site *site_cached_above(const struct origin *origin,
                                                   const uintptr_t *return_address)
{
	const struct site *_Atomic *set = site_cache_set(origin, return_address);
	for (size_t i = 0; i < SITE_CACHE_WAYS; i++) {
		const struct site *site = atomic_load_explicit(&set[i], memory_order_acquire);
		if (site && site->place == origin_place(origin) &&
		    site->given_type == origin->type && stack_is_above(site->stack, return_address))
			return site;
	}
	return NULL;
}

/* The rest need the records lock. */

const struct site *site_numbered(uint32_t number);
/* As record_put_births(). A site's usual size is the first that was seen there. */
uint32_t site_put_births(void *bytes, const detail_t *details, size_t count);

/* Null when memory or numbers have run out. */
const struct site *site_find(const struct origin *origin, struct stack *stack, size_t size);
/*
 * From here on every place gets a new site, which is written to the trace: for a new process in the
 * trace, and after a library is unloaded, when its addresses may come to mean something else.
 */
void site_forget_places(void);

#endif
