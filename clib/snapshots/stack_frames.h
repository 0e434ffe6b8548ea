/*
 * Which function each part of the threads' stacks belongs to, at a snapshot. A thread that was
 * stopped walks its own stack as it goes on, so the pause is no longer for it. All need libgc's
 * lock.
 */
#ifndef GCLIFE_STACK_FRAMES_H
#define GCLIFE_STACK_FRAMES_H

#include "spool.h"

/* Around the stopping of the world. */
void stack_frames_watch(void);
void stack_frames_unwatch(void);
/* While it is stopped: walks this thread's stack, and asks so many others to walk theirs. */
void stack_frames_ask(size_t threads);
/* Once it runs again. It waits a moment for them. */
void stack_frames_await(void);
/* Needs the records lock too. */
void stack_frames_put(struct spool *spool);

#endif
