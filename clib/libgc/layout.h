/*
 * What a snapshot must know of libgc's mark stack, kinds and headers. docs/architecture.md lists
 * how each is verified. All of this needs libgc's lock.
 */
#ifndef GCLIFE_LAYOUT_H
#define GCLIFE_LAYOUT_H

#include "libgc.h"

enum { KIND_UNCOLLECTABLE = 2, KIND_ATOMIC_UNCOLLECTABLE = 3 };

/* An entry of libgc's mark stack. */
struct mark_entry {
	uintptr_t start, descriptor;
};

/* As in GC_arrays. `top` is the last entry in use. */
struct mark_stack {
	const struct mark_entry *base, *limit, *top;
};

/* Null if it is not laid out as expected. It leaves one more entry there. */
const volatile struct mark_stack *layout_find_mark_stack(void);
/*
 * Gives the next of libgc's variables, or for null the first, that holds a table which is marked
 * already. Later releases of 8.2 mark those of finalizers and links at once, and leave no entry.
 */
void *const *layout_next_marked_table(void *const *last);

/*
 * Has libgc mark an object afresh, through an address in it, and gives the descriptor by which
 * libgc would scan it. If that cannot be read it gives GC_DS_PROC, which says that any word may
 * count.
 */
uintptr_t layout_mark_again(void *object, size_t offset, bool *marked);
/* It is in the object, or in what the object's first word points to. See gc_mark.h. */
uintptr_t layout_own_descriptor(uintptr_t object, uintptr_t descriptor);
bool layout_is_uncollectable(int kind);

/* The words of an object that libgc follows. */
struct scanned {
	size_t words;
	uintptr_t bitmap;  /* from the highest bit down; 0 if they are all followed */
	bool is_uncertain; /* a mark procedure does not tell which of them it follows */
};

static inline struct scanned layout_scanned(uintptr_t object, size_t size, uintptr_t descriptor)
{
	if ((descriptor & GC_DS_TAGS) == GC_DS_PER_OBJECT)
		descriptor = layout_own_descriptor(object, descriptor);
	const uintptr_t tag = descriptor & GC_DS_TAGS;
	return (struct scanned){(tag || descriptor > size ? size : descriptor) / sizeof(void *),
	                        tag == GC_DS_BITMAP ? descriptor : 0, tag == GC_DS_PROC};
}

static inline bool layout_is_scanned(struct scanned scanned, size_t word)
{
	enum { BITS = sizeof scanned.bitmap * 8 };
	return !scanned.bitmap ||
	       (word < BITS - GC_DS_TAG_BITS && scanned.bitmap >> (BITS - 1 - word) & 1);
}

/* The debug allocators end their header in a flag. */
static inline bool layout_has_debug_header(uintptr_t object, size_t size, size_t header_size)
{
	const uintptr_t body = object + header_size, flag = (uintptr_t)UINT64_C(0xfedcedcbfedcedcb);
	return size > header_size && ((const uintptr_t *)body)[-1] == (flag ^ body);
}

#endif
