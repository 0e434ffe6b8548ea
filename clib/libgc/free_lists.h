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
	size_t rounding;          /* bytes that libgc adds before it divides by the granule */
	bool was_sought;
};

extern HIDDEN THREAD_LOCAL struct free_lists free_lists;

/* Null if libgc must be asked. */
static inline void *free_lists_take(size_t size, int kind)
{
	free_lists_t *lists = *free_lists.own;
	if (!LIKELY(lists && (unsigned)kind <= GC_I_NORMAL &&
	            size < (size_t)(GC_TINY_FREELISTS - 1) * GC_GRANULE_BYTES))
		return NULL;
	void *volatile *list = &(*lists)[kind][(size + free_lists.rounding) / GC_GRANULE_BYTES];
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

#endif
