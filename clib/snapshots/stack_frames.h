/*
 * Finds out which function each part of each thread's stack belongs to during a snapshot. A stopped
 * thread walks its own stack as it resumes, so the walks do not lengthen the pause. Every function
 * needs libgc's lock.
 */
#ifndef GCLIFE_STACK_FRAMES_H
#define GCLIFE_STACK_FRAMES_H

#include "spool.h"

/* Call these before and after libgc stops the world. They wrap and restore its suspend handler. */
void stack_frames_watch(void);
void stack_frames_unwatch(void);
/*
 * Walks this thread's stack, and asks the stopped threads to walk theirs. `threads` is their
 * number. Call this while the world is stopped.
 */
void stack_frames_ask(size_t threads);
/* In a copy of the process, walks the stack of a thread that is blocked in the program. */
void stack_frames_add(uintptr_t instruction, uintptr_t stack);
/* Waits a short time for those threads to finish. Call this once the world runs again. */
void stack_frames_await(void);
/* Writes the program's stack frames to the spool. Also needs the records lock. */
void stack_frames_put(struct spool *spool);
/* Whether code belongs to libc, libgc or the runtime. This function needs no lock. */
bool stack_frames_is_system(const void *code);

#endif
