/* The runtime's two locks. Holding one also shields errno and defers cancellation. */
#ifndef GCLIFE_LOCK_H
#define GCLIFE_LOCK_H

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
	int cancellation;
};

struct held lock_take(enum lock lock);
void lock_release(const struct held *held);

/* In the child of a fork, where the thread that held the control lock may be gone. */
void lock_reset_control(void);

/* Holds the lock until the end of the enclosing block. */
#define HOLD(lock)                                                                                 \
	const struct held held_##lock __attribute__((cleanup(lock_release), unused)) =             \
	        lock_take(lock)

#endif
