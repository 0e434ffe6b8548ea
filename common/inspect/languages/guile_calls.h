/*
 * Remembers which evaluated procedure each frame of a thread belongs to.
 *
 * A procedure that `eval` has made calls its body as a tail call, and so is gone from the stack at
 * once. But it first allocates its environment, and at that moment its frame is noted here. Tail
 * calls keep the frame, so the note holds until the frame returns.
 *
 * No return is seen. A note is dropped once a walk finds that its frame is gone, or that the
 * frame's caller has changed: the caller's return address and its first variables stay as they are
 * for as long as the call lasts.
 *
 * A frame's depth is its distance in words from the top of the stack, since the stack may move.
 */
#ifndef GCLIFE_INSPECT_GUILE_CALLS_H
#define GCLIFE_INSPECT_GUILE_CALLS_H

#include "guile.h"

/* One thread's stack. */
struct guile_stack {
	const uintptr_t *top;
	long return_address; /* as in struct guile_release */
	uintptr_t thread;
	uintptr_t *noted; /* the depth of the innermost noted frame, or 0 */
};

/*
 * Notes the innermost frame, whose first variable is a procedure with its body at the index `body`.
 * Returns false if that needs the lock.
 */
bool guile_calls_note(const struct frame_walk *walk, const struct guile_stack *stack,
                      uintptr_t depth, unsigned body);
/*
 * Returns the name of the procedure that the noted frame at `*depth` belongs to, or null if the
 * note is stale. Sets `*depth` to the next noted frame outwards.
 */
const char *guile_calls_take(const struct guile_stack *stack, uintptr_t *depth);

/* Drops the innermost note, without reading its frame. */
void guile_calls_drop(const struct guile_stack *stack);

#endif
