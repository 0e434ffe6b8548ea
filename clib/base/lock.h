/* The runtime's two locks. Holding one also shields errno, and defers cancellation and signals. */
#ifndef GCLIFE_LOCK_H
#define GCLIFE_LOCK_H

#include "activity.h"
#include "runtime.h"

enum lock {
	LOCK_CONTROL, /* starting and stopping a recording; who owns an object's finalizer */
	LOCK_RECORDS, /* the logs' consumed ends, the ledger, the sites, and all output */
	LOCK_COUNT
};

struct held {
	enum lock lock;
	enum activity activity;
	int error;
	int cancellation; /* or -1 if that is left as it is */
};

struct held lock_take(enum lock lock);
/* For code without a cancellation point. It spares two atomic operations. */
struct held lock_take_briefly(enum lock lock);
void lock_release(const struct held *held);

/* Whether this thread has either, or waits for one. */
bool lock_is_held(void);
/* In the child of a fork, where its holder may be gone. Says whether it was held. */
bool lock_reset(enum lock lock);

/* Whether a handler of the program's should wait until this thread has let go of both. */
bool lock_holds_signals_back(void);
void lock_unblock_on_release(int signal);
/* Until the lock is released. */
void lock_let_signals_through(void);

/* Holds the lock until the end of the enclosing block. */
#define HOLD(lock)                                                                                 \
	const struct held held_##lock __attribute__((cleanup(lock_release), unused)) =             \
	        lock_take(lock)
#define HOLD_BRIEFLY(lock)                                                                         \
	const struct held held_##lock __attribute__((cleanup(lock_release), unused)) =             \
	        lock_take_briefly(lock)

#endif
