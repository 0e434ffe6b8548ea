/*
 * The lock that guards the table of malloc blocks and the tree of mappings. It calls nothing in the
 * C library that a sanitizer intercepts, because a sanitizer calls malloc before its interceptors
 * work.
 */
#ifndef GCLIFE_LIST_LOCK_H
#define GCLIFE_LIST_LOCK_H

#include <stdbool.h>

/* Takes the lock. Returns false, and does nothing, if this thread already holds it. */
bool list_lock_take(void);
void list_lock_release(const bool *was_taken);

/*
 * Holds the lock until the end of the enclosing block, and declares `is_held`. That variable is
 * false if this thread already held the lock, and the lists must then be left alone.
 */
#define HOLD_IF_FREE()                                                                             \
	const bool is_held __attribute__((cleanup(list_lock_release))) = list_lock_take()

#endif
