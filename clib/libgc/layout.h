/*
 * Reads libgc's mark stack and mark descriptors in this process, for snapshots.
 * docs/architecture.md lists how each layout is proved. These functions need libgc's lock.
 */
#ifndef GCLIFE_LAYOUT_H
#define GCLIFE_LAYOUT_H

#include "inspect/object_layout.h"
#include "libgc.h"

/* GC_arrays starts with this many words of plain variables, which include the mark stack's. */
enum { SCALAR_WORDS = 64 };

/* An entry of libgc's mark stack. */
struct mark_entry {
	uintptr_t start, descriptor;
};

/* Three neighbouring variables in GC_arrays. `top` is the last entry in use. */
struct mark_stack {
	const struct mark_entry *base, *limit, *top;
};

/*
 * Returns null if the layout is not the expected one. The first call leaves one more entry on the
 * stack, which is for a word of the runtime's.
 */
const volatile struct mark_stack *layout_find_mark_stack(void);
/*
 * Returns the next of libgc's variables after `last` that points to a table which is marked
 * already. Pass null to get the first. Later releases of 8.2 mark the tables of finalizers and
 * links directly, so those roots leave no entry on the mark stack.
 */
void *const *layout_next_marked_table(void *const *last);

/*
 * Makes libgc mark an object again, through the address at `offset` in it. Sets `*marked` to
 * whether that address counted, and returns the descriptor by which libgc would scan the object. If
 * the descriptor cannot be read, the result is GC_DS_PROC, which says that any word may be a
 * pointer.
 */
uintptr_t layout_mark_again(void *object, size_t offset, bool *marked);
/* This function needs no lock. */
bool layout_is_uncollectable(int kind);

#endif
