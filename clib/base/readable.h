/*
 * Proves that memory can be read, for walks of a stack, which may lead anywhere.
 *
 * A thread's own stack stays mapped while the thread runs, so its bounds are kept. Any other stack,
 * such as a coroutine's, may be unmapped or shrunk at any time without our knowledge. So there the
 * kernel is asked about each further page, in each walk. The only system call is futex, which is
 * allowed in a sandbox. All of this is safe in a signal handler, and leaves errno alone.
 */
#ifndef GCLIFE_READABLE_H
#define GCLIFE_READABLE_H

#include "span.h"

#include <pthread.h>

enum { SMALLEST_PAGE = 4096 };

/* The part of this thread's own stack that has been proved so far. It only grows downwards. */
extern HIDDEN THREAD_LOCAL struct span readable_own_stack;

/* The end of the memory that is readable for sure, given that the byte before `address` is. */
static inline uintptr_t readable_end_after(uintptr_t address)
{
	if (LIKELY(address > readable_own_stack.start && address <= readable_own_stack.end))
		return readable_own_stack.end;
	return (address + SMALLEST_PAGE - 1) & -(uintptr_t)SMALLEST_PAGE;
}

/* Readable memory that includes these few bytes, or an empty span if they cannot be read. */
__attribute__((cold)) struct span readable_around(uintptr_t address, size_t size);

/* Copies a few bytes if they can be read. `proved` keeps the last proof, for one walk only. */
bool readable_copy(struct span *proved, uintptr_t address, void *into, size_t size);

/* Call it before each thread is created. The attributes may be null. */
void readable_note_thread(const pthread_attr_t *attributes);

#endif
