/*
 * Each thread's last stack. Neighbouring allocations share nearly all their frames, so a thread
 * unwinds only until it meets that, and hashes only what has changed.
 */
#ifndef GCLIFE_LAST_STACK_H
#define GCLIFE_LAST_STACK_H

#include "objects/site.h"

/* The number of the site with this stack, or STACK_NO_SITE. Only while the thread is IN_RUNTIME. */
uint32_t last_stack_site(const struct origin *origin);
/* For the next time, what was found by the long way. Needs the records lock. */
void last_stack_learn(const struct origin *origin, const struct site *site);
void last_stack_thread_ends(void);

#endif
