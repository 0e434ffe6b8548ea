/*
 * The lock on both lists. It calls nothing in the C library that a sanitizer intercepts, because a
 * sanitizer calls malloc before its interceptors work.
 */
#ifndef GCLIFE_LIST_LOCK_H
#define GCLIFE_LIST_LOCK_H

#include <stdbool.h>

/* False, with nothing done, if this thread has the lock already. */
bool list_lock_take(void);
void list_lock_release(const bool *was_taken);

/* Holds it until the end of the block, and declares `is_held`. */
#define HOLD_IF_FREE()                                                                             \
	const bool is_held __attribute__((cleanup(list_lock_release))) = list_lock_take()

#endif
