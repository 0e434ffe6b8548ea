/*
 * The one list of the program's threads that have allocated or met a breakpoint. An entry is used
 * again once its thread has ended, and is never freed, so the list can be walked without a lock.
 */
#ifndef GCLIFE_THREADS_H
#define GCLIFE_THREADS_H

#include "memory.h"
#include "runtime.h"

#include <pthread.h>

struct thread {
	uint32_t id;       /* 0 while the entry has no owner */
	uintptr_t storage; /* the thread pointer, from which thread-local variables are found */
	struct log *log;
	struct call_state *calls;
	struct last_stack *last_stack;
	struct region signal_stack;
	struct thread *next;
};

/*
 * Each thread that joins sets this key, so that the C library calls the key's destructor as the
 * thread ends. No thread can join before this has been called.
 */
void threads_set_key(pthread_key_t key);
/* For a thread that joined before signal stacks were allowed. */
void threads_provide_signal_stack(void);

struct thread *threads_first(void);

#define FOR_EACH_THREAD(item) for (struct thread *item = threads_first(); item; item = item->next)

/* These three need the records lock. The first gives this thread's entry, or null without memory.
 */
struct thread *threads_join(void);
void threads_leave(void);
/* In the child of a fork, which has one thread, under a new id. */
void threads_forked(void);

/* Starts a thread of the runtime's own, which takes no signal. */
bool threads_start_helper(void *(*run)(void *), const char *name);
bool threads_have_helpers(void);

#endif
