/*
 * The list of the program's threads that have allocated or reached a breakpoint. An entry is reused
 * after its thread has ended, and is never freed, so the list can be walked without a lock.
 */
#ifndef GCLIFE_THREADS_H
#define GCLIFE_THREADS_H

#include "memory.h"
#include "runtime.h"

#include <pthread.h>

struct thread {
	uint32_t id;       /* the kernel's thread id, or 0 while the entry is unused */
	uintptr_t storage; /* the thread pointer, from which thread-local variables are found */
	struct log *log;
	struct call_state *calls;
	struct last_stack *last_stack;
	struct batches *batches;
	struct region signal_stack;
	struct thread *next;
};

/*
 * Each thread that joins sets this key, so that the C library calls the key's destructor as the
 * thread ends. No thread can join before this has been called.
 */
void threads_set_key(pthread_key_t created);
/* Gives this thread a signal stack, in case it joined before signal stacks were allowed. */
void threads_provide_signal_stack(void);

struct thread *threads_first(void);
/* Returns the address of the pointer to the first entry. */
const void *threads_list(void);

#define FOR_EACH_THREAD(item) for (struct thread *item = threads_first(); item; item = item->next)

/*
 * Returns this thread's entry, and adds the thread to the list if necessary. Returns null if there
 * is no memory or no key yet. This function and the next two need the records lock.
 */
struct thread *threads_join(void);
void threads_leave(void);
/* Updates the list in the child of a fork, where only this thread remains, with a new id. */
void threads_forked(void);

/*
 * Starts a detached thread for the runtime's own use, with all signals blocked. Returns false on
 * failure, and always in a sandbox.
 */
bool threads_start_helper(void *(*run)(void *), const char *name);
bool threads_have_helpers(void);

#endif
