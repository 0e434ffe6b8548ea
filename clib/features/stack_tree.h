/*
 * The sites of allocations with stacks, found by the frames that have changed.
 *
 * Neighbouring allocations share nearly all their frames. Each thread keeps its last stack, and
 * unwinds only until it meets a frame of that one whose callers are all still in place. The known
 * stacks form a tree from the outermost frame on, so the new frames are a few steps down from
 * there.
 */
#ifndef GCLIFE_STACK_TREE_H
#define GCLIFE_STACK_TREE_H

#include "objects/site.h"

/* Null if it is not known yet, or cannot be found this way. Takes no lock. */
const struct site *stack_tree_find(const struct origin *origin);

/* These need the records lock. */

/* Of the origin that this thread has just looked for in vain. */
void stack_tree_add(const struct origin *origin, const struct site *site);
void stack_tree_thread_ends(void);

#endif
