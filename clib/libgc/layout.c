#include "layout.h"

#include "releases.h"

_Static_assert(KIND_ATOMIC == GC_I_PTRFREE && KIND_NORMAL == GC_I_NORMAL &&
                       DESCRIPTOR_BITMAP == GC_DS_BITMAP && DESCRIPTOR_PROCEDURE == GC_DS_PROC &&
                       DESCRIPTOR_PER_OBJECT == GC_DS_PER_OBJECT && DESCRIPTOR_TAGS == GC_DS_TAGS &&
                       DESCRIPTOR_INDIRECT_BIAS == GC_INDIR_PER_OBJ_BIAS,
               "object_layout.h must agree with libgc's headers");

/* Pushes a word of the runtime's, and looks for the variable that then points to its entry. */
const volatile struct mark_stack *layout_find_mark_stack(void)
{
	static void *probe;
	static const struct mark_stack *found;
	const uintptr_t *words = (const void *)libgc.arrays.start;
	uintptr_t before[SCALAR_WORDS];
	if (found || !release_has_known_layout())
		return found;
	memcpy(before, words, sizeof before);
	libgc.GC_push_all(&probe, &probe + 1);
	for (size_t i = 2; i < SCALAR_WORDS; i++) {
		const struct mark_stack *stack = (const void *)&words[i - 2];
		if (words[i] == before[i] + sizeof *stack->top && stack->base <= stack->top &&
		    stack->top < stack->limit && stack->top->start == (uintptr_t)&probe &&
		    stack->top->descriptor == sizeof probe)
			return found = stack;
	}
	return NULL;
}

/* Before the roots are pushed, nothing else that those variables point to is marked. */
void *const *layout_next_marked_table(void *const *last)
{
	void *const *first = (void *const *)libgc.arrays.start;
	if (!release_has_known_layout())
		return NULL;
	for (void *const *word = last ? last + 1 : first; word < first + SCALAR_WORDS; word++)
		if (*word && libgc.GC_base(*word) == *word && libgc.GC_is_marked(*word))
			return word;
	return NULL;
}

/* The private mark stack has room to spare, in case another release has larger entries. */
uintptr_t layout_mark_again(void *object, size_t offset, bool *marked)
{
	enum { ENTRIES = 16 };
	struct mark_entry stack[ENTRIES] = {0};
	libgc.GC_clear_mark_bit(object);
	const void *top = libgc.GC_mark_and_push((char *)object + offset, (void *)stack,
	                                         (void *)(stack + ENTRIES / 2), NULL);
	*marked = libgc.GC_is_marked(object);
	libgc.GC_set_mark_bit(object);
	if (top == stack)
		return 0;
	return release_has_known_layout() && top == stack + 1 && stack[1].start == (uintptr_t)object
	               ? stack[1].descriptor
	               : GC_DS_PROC;
}

bool layout_is_uncollectable(int kind)
{
	return kind == KIND_UNCOLLECTABLE ||
	       (kind == KIND_ATOMIC_UNCOLLECTABLE && libgc.GC_malloc_atomic_uncollectable);
}
