/*
 * Proves that memory is readable before a stack walk reads it, since a walk may lead anywhere.
 *
 * A thread's own stack stays mapped while the thread runs, so its bounds are cached. Any other
 * stack, such as a fiber's, may be unmapped or shrunk at any time without the runtime's knowledge.
 * On such a stack, each walk asks the kernel about every new page. The only system call is futex,
 * which is allowed in a sandbox. All these functions are safe in a signal handler, and preserve
 * errno.
 */
#ifndef GCLIFE_READABLE_H
#define GCLIFE_READABLE_H

#include "span.h"

#include <pthread.h>

enum { SMALLEST_PAGE = 4096 };

/* The part of this thread's own stack that is proved readable so far. It only grows downwards. */
extern HIDDEN THREAD_LOCAL struct span readable_own_stack;

/*
 * Given that the byte before `address` is readable, returns the end of the memory after it that is
 * certain to be readable too.
 */
static inline uintptr_t readable_end_after(uintptr_t address)
{
	if (LIKELY(address > readable_own_stack.start && address <= readable_own_stack.end))
		return readable_own_stack.end;
	return (address + SMALLEST_PAGE - 1) & -(uintptr_t)SMALLEST_PAGE;
}

/*
 * Returns a readable span that includes these few bytes, or an empty span if they are unreadable.
 */
__attribute__((cold)) struct span readable_around(uintptr_t address, size_t size);

/*
 * Copies a few bytes, or returns false if they are unreadable. `proved` caches the last readable
 * span, and is valid only during one walk.
 */
bool readable_copy(struct span *proved, uintptr_t address, void *into, size_t size);

/*
 * Notes whether a new thread's stack will have a guard page. Call it before each thread is created.
 * The attributes may be null.
 */
void readable_note_thread(const pthread_attr_t *attributes);

#endif
