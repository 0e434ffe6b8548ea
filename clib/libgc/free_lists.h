/*
 * Taking an object from libgc's own free lists of this thread, exactly as GC_malloc_kind would.
 *
 * That spares a call and libgc's look-up of its thread-local variable, and changes nothing else:
 * libgc fills the lists, marks them, and serves every request that they cannot. The lists have the
 * form that gc_inline.h describes. Where they lie is seen as libgc fills one.
 */
#ifndef GCLIFE_FREE_LISTS_H
#define GCLIFE_FREE_LISTS_H

#include "libgc.h"

enum { FREE_LISTS_LEAST_ADDRESS = 1 << 16 }; /* an entry below it is a counter */

typedef void *free_lists_t[GC_I_NORMAL + 1][GC_TINY_FREELISTS];

struct free_lists {
	free_lists_t *const *own; /* libgc's variable, or else a null of ours */
	/* With interior pointers libgc adds a byte to each size, and this is then 1. */
	int extra_bytes;
	bool was_sought;
};

extern HIDDEN THREAD_LOCAL struct free_lists free_lists;
/* GC_all_interior_pointers, which the program may change at any time, or a value that it never has.
 */
extern HIDDEN const volatile int *_Atomic free_lists_extra_bytes;

/* Null if libgc must be asked. */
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

/* When libgc itself asks for a list to be filled. Hold no lock. */
void free_lists_learn(size_t size, int kind, void **list);
/* Every thread asks libgc from now on. Call it before a setting changes that the proof relied on.
 */
void free_lists_give_up(void);

#endif
