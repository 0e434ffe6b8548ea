/*
 * Takes an object from libgc's own free lists for this thread, exactly as GC_malloc_kind would.
 *
 * This saves a function call and libgc's look-up of its thread-local variable, and changes nothing
 * else. libgc still fills the lists, marks them, and serves every request that the lists cannot.
 * The lists have the form that gc_inline.h describes. The runtime learns their address when libgc
 * fills one of them.
 */
#ifndef GCLIFE_FREE_LISTS_H
#define GCLIFE_FREE_LISTS_H

#include "libgc.h"

enum { FREE_LISTS_LEAST_ADDRESS = 1 << 16 }; /* a smaller entry is a counter */

typedef void *free_lists_t[GC_I_NORMAL + 1][GC_TINY_FREELISTS];

struct free_lists {
	free_lists_t *const *own; /* libgc's thread-local variable, or the address of a null */
	/* With interior pointers libgc adds a byte to each size, and this is then 1. */
	int extra_bytes;
	bool was_sought;
};

extern HIDDEN THREAD_LOCAL struct free_lists free_lists;
/*
 * Points to GC_all_interior_pointers, which the program may change at any time. While the shortcut
 * is off, it points to a value that GC_all_interior_pointers never has.
 */
extern HIDDEN const volatile int *_Atomic free_lists_extra_bytes;

/* Returns null if the caller must ask libgc for the object. */
static inline void *free_lists_take(size_t size, int kind)
{
	free_lists_t *lists = *free_lists.own;
	if (!LIKELY(lists && (unsigned)kind <= GC_I_NORMAL &&
	            size < (size_t)(GC_TINY_FREELISTS - 1) * GC_GRANULE_BYTES))
		return NULL;
	const int extra = *PEEK(free_lists_extra_bytes);
	if (!LIKELY(extra == free_lists.extra_bytes))
		return NULL;
	void *volatile *list =
	        &(*lists)[kind][(size + (unsigned)extra + GC_GRANULE_BYTES - 1) / GC_GRANULE_BYTES];
	void *object = *list;
	if (!LIKELY((uintptr_t)object >= FREE_LISTS_LEAST_ADDRESS))
		return NULL;
	void *next = *list = GC_NEXT(object);
	if (kind == GC_I_NORMAL)
		*(void *volatile *)object = NULL;
	__builtin_prefetch(next, 1);
	return object;
}

/* Call this when libgc itself asks for a list to be filled, with no lock held. */
void free_lists_learn(size_t size, int kind, void **list);
/* Turns the shortcut off in all threads. Call this before a setting that it relies on changes. */
void free_lists_give_up(void);

#endif
