/*
 * Walks the stack of a stopped thread or of a suspended fiber, of which only the bounds are known.
 *
 * Each library saves a fiber's registers in its own way. So the walk tries the words near the top
 * of the stack as return addresses, and accepts the first one from which the unwind tables lead all
 * the way to the bottom. A range that is no stack fails that test. These functions take no lock.
 */
#ifndef GCLIFE_SUSPENDED_WALK_H
#define GCLIFE_SUSPENDED_WALK_H

#include "base/span.h"
#include "format/overhead_wire.h"

enum { WALKED_FRAMES = WIRE_INNER_FRAMES + WIRE_OUTER_FRAMES };

struct walked_stack {
	size_t depth;
	uintptr_t frames[WALKED_FRAMES]; /* innermost first, without libgc's and the runtime's */
	size_t offsets[WALKED_FRAMES];   /* where each one lay, from the top of the stack */
};

/*
 * Returns false, with a depth of 0, if the stack cannot be walked. Each step takes one from
 * `*budget`, and the walk fails when that runs out.
 */
bool suspended_walk(struct span stack, struct walked_stack *walked, size_t *budget);
/* Whether another stack of the same size has the same return addresses in the same places. */
bool suspended_walk_fits(const struct walked_stack *walked, struct span stack);

#endif
