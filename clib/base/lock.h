/*
 * The runtime's two locks. While a thread holds one, its cancellation and the program's signal
 * handlers are deferred. Releasing a lock restores errno.
 */
#ifndef GCLIFE_LOCK_H
#define GCLIFE_LOCK_H

#include "activity.h"
#include "runtime.h"

enum lock {
	LOCK_CONTROL, /* guards starting and stopping, and who owns an object's finalizer */
	LOCK_RECORDS, /* guards the draining of logs, the ledger, the sites, and all output */
	LOCK_COUNT
};

/* The state that lock_release() restores. */
struct held {
	enum lock lock;
	enum activity activity;
	int error;
	int cancellation; /* the previous cancellation state, or -1 if it was not changed */
};

struct held lock_take(enum lock lock);
/*
 * Takes the lock without disabling cancellation, which saves two atomic operations. Use it only
 * around code that has no cancellation point.
 */
struct held lock_take_briefly(enum lock lock);
/* Takes the lock only if it is free, or becomes free within a few microseconds. */
bool lock_try(enum lock lock, struct held *held);
void lock_release(const struct held *held);

/* Returns the address of a number that is 0 while no thread holds the lock. */
const int *lock_word(enum lock lock);
/* Returns true if this thread holds either lock, or is waiting for one. */
bool lock_is_held(void);
/*
 * Reinitializes a lock in the child of a fork, where the thread that held it may no longer exist.
 * Returns true if the lock was held.
 */
bool lock_reset(enum lock lock);

/* Returns true if the program's signal handlers must wait until this thread holds no lock. */
bool lock_holds_signals_back(void);
/* Arranges for a deferred signal to be unblocked when this thread releases its last lock. */
void lock_unblock_on_release(int signal);
/* Unblocks the deferred signals, and defers no more until this thread next releases a lock. */
void lock_let_signals_through(void);

/* Holds the lock until the end of the enclosing block. */
#define HOLD(lock)                                                                                 \
	const struct held held_##lock __attribute__((cleanup(lock_release), unused)) =             \
	        lock_take(lock)
#define HOLD_BRIEFLY(lock)                                                                         \
	const struct held held_##lock __attribute__((cleanup(lock_release), unused)) =             \
	        lock_take_briefly(lock)

#endif
