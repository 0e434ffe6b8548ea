/*
 * Keeps the records, and LTTng if it is loaded, consistent across fork(). A fork takes libgc's
 * lock, then the records lock, then LTTng's locks. A collection that writes events takes them in
 * the same order.
 */
#ifndef GCLIFE_FORK_H
#define GCLIFE_FORK_H

#include "base/process.h"

#include <sys/types.h>

/* Registers the fork handlers. Call it once, before libgc registers its own. */
void fork_prepare(void);
/* Does the work of fork() for the code at the address `caller`. */
pid_t fork_for(const void *caller);
/* The slow path of fork_notice(). Do not call it directly. */
void fork_adopt_child(void);

/*
 * Every entry point of the runtime that may take a lock calls this first. Fork handlers do not run
 * for a child of _Fork() or clone(), so this is where the runtime notices and adopts such a child.
 */
static inline void fork_notice(void)
{
	if (!LIKELY(PEEK(wiped_on_fork.intact)))
		fork_adopt_child();
}

#endif
