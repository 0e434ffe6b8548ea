#include "fiber_routine.h"

#include "libgc/libgc.h"
#include "stacks/cfi.h"

enum { MOST_SAVED_WORDS = 24, LARGEST_FIBER = 1024 };

/* One of the saved registers points to the word in the fiber's object that has the stack's top. */
static struct span find_object(struct span stack)
{
	void *const *saved = (void *const *)stack.start;
	for (size_t i = 0; i < MOST_SAVED_WORDS && (uintptr_t)(saved + i) < stack.end; i++) {
		const void *object =
		        (uintptr_t)saved[i] % sizeof(void *) ? NULL : libgc.GC_base(saved[i]);
		size_t size = 0;
		if (object && libgc.GC_get_kind_and_size(object, &size) == GC_I_NORMAL &&
		    size <= LARGEST_FIBER && *(const uintptr_t *)saved[i] == stack.start)
			return (struct span){(uintptr_t)object, (uintptr_t)object + size};
	}
	return (struct span){0};
}

/* The fiber's name may lie in the executable too, but only code has unwind tables. */
uintptr_t fiber_routine(struct span stack)
{
	static struct cfi cfi; /* the collecting thread may be on a small stack */
	const struct span object = find_object(stack);
	for (const uintptr_t *word = (const uintptr_t *)object.start; (uintptr_t)word < object.end;
	     word++)
		if (*word && module_span((const void *)*word).end && cfi_find(*word, &cfi))
			return *word;
	return 0;
}
