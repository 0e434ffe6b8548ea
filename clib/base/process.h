/* Which process the runtime's memory belongs to, and what that process may still do. */
#ifndef GCLIFE_PROCESS_H
#define GCLIFE_PROCESS_H

#include "runtime.h"

/* Which way the commonest allocators take. */
enum path {
	PATH_GENERAL, /* right in every state */
	PATH_IDLE,    /* no session */
	PATH_PACKED,  /* every object, and nothing to do but log it */
	PATH_STACKS,  /* the same, with its stack */
	PATH_SAMPLED,
};

/* A page that the kernel clears in any child with memory of its own, however that was made. */
struct wiped_on_fork {
	_Alignas(PROCESSOR_PAGE) _Atomic enum path path;
	_Atomic bool intact;
	_Atomic unsigned unloads; /* calls of dlclose that are under way */
};

extern HIDDEN struct wiped_on_fork wiped_on_fork;

static inline enum path path_now(void)
{
	return atomic_load_explicit(&wiped_on_fork.path, memory_order_acquire);
}

/* At the start, and in each child. */
void process_claim(void);
bool process_is_claimed(void);
/* False in the child of a vfork, and in one of _Fork or clone until it is adopted. */
bool process_is_own(void);

/*
 * A seccomp filter may kill for any system call. So once the program installs one, the runtime
 * makes only those that libgc makes too: for memory, futexes, signal masks and the clock.
 */
void process_set_sandboxed(bool is_sandboxed);
bool process_is_sandboxed(void);

#endif
