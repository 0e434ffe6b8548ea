/* Tracks which process the runtime's memory belongs to, and whether that process is sandboxed. */
#ifndef GCLIFE_PROCESS_H
#define GCLIFE_PROCESS_H

#include "runtime.h"

#include <sys/types.h>

/* Selects the code path that the hooks on the most common allocators take. */
enum path {
	PATH_GENERAL, /* the slow path, which is correct in every state */
	PATH_IDLE,    /* no session is recording this process */
	PATH_PACKED,  /* every object is logged, and needs no other work */
	PATH_STACKS,  /* every object is logged with its stack */
	PATH_SAMPLED, /* only sampled objects are logged */
};

/*
 * The kernel zeroes this page in every child that has its own memory, however the child was
 * created. Such a child therefore starts on PATH_GENERAL, and finds that `intact` is false.
 */
struct wiped_on_fork {
	_Alignas(PROCESSOR_PAGE) _Atomic enum path path;
	_Atomic bool intact;
	_Atomic unsigned unloads; /* the number of dlclose() calls in progress */
};

extern HIDDEN struct wiped_on_fork wiped_on_fork;

static inline enum path path_now(void)
{
	return atomic_load_explicit(&wiped_on_fork.path, memory_order_acquire);
}

/* Makes this process the owner of the runtime's memory. Call it at startup and in each child. */
void process_claim(void);
bool process_is_claimed(void);
/*
 * Returns false in the child of a vfork. It also returns false in a child of _Fork() or clone(),
 * until the runtime has noticed that child and claimed it.
 */
bool process_is_own(void);

/*
 * Works like fork(), but runs none of the program's fork handlers. The child sends no SIGCHLD, and
 * only a wait with __WALL sees it.
 */
pid_t process_copy(void);
/* Keeps such a child from dumping core, from outliving its parent, and from being recorded. */
void process_become_copy(void);

/*
 * A seccomp filter may kill the process for any system call. So once the program installs a filter,
 * the runtime makes only the system calls that libgc also makes: those for memory, futexes, signal
 * masks and the clock.
 */
void process_set_sandboxed(bool is_sandboxed);
bool process_is_sandboxed(void);

#endif
