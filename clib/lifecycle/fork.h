/*
 * Taking the records, and LTTng if it is here, through fork(). A fork takes libgc's lock, then the
 * records lock, then LTTng's own: the order in which a collection that writes events takes them.
 */
#ifndef GCLIFE_FORK_H
#define GCLIFE_FORK_H

#include "base/process.h"

#include <sys/types.h>

/* Once, before libgc registers its own handlers. */
void fork_prepare(void);
/* As fork(), for code at this address. */
pid_t fork_for(const void *caller);
/* Use fork_notice() instead. */
void fork_adopt_child(void);

/*
 * Every entry point of the runtime that may take a lock calls this first. The handlers of fork() do
 * not run for a child of _Fork() or clone(), so the runtime takes such a child up here.
 */
static inline void fork_notice(void)
{
	if (!LIKELY(PEEK(wiped_on_fork.intact)))
		fork_adopt_child();
}

#endif
