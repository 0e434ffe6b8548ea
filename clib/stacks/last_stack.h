/*
 * Remembers the stack of each thread's previous allocation. Consecutive allocations share nearly
 * all their frames, so a thread unwinds only until it meets the remembered stack, and hashes only
 * the frames that have changed.
 */
#ifndef GCLIFE_LAST_STACK_H
#define GCLIFE_LAST_STACK_H

#include "objects/site.h"

/*
 * Returns the number of the site that has the current stack, or STACK_NO_SITE. The thread's
 * activity must be IN_RUNTIME.
 */
uint32_t last_stack_site(const struct origin *origin);
/*
 * Remembers the site that a full walk has found for the current stack. It needs the records lock.
 */
void last_stack_learn(const struct origin *origin, const struct site *site);
void last_stack_thread_ends(void);

#endif
