/*
 * Gives access to the real C library functions that gclife's hooks hide. The hooks are loaded into
 * every descendant of `gclife record`. So each hook must be as safe in a signal handler, and in the
 * child of a vfork, as the function that it replaces.
 */
#ifndef GCLIFE_LIBC_H
#define GCLIFE_LIBC_H

#include "runtime.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <wordexp.h>

/* pthread_atfork() calls this. NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*) */
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                      void *module);

/* clang-format off */
#define LIBC_FUNCTIONS(X) \
	X(sigaction) X(signal) X(sysv_signal) X(sigset) X(siginterrupt) \
	X(close) X(close_range) X(closefrom) X(dup2) X(dup3) X(dlclose) X(fork) \
	X(pthread_create) X(prctl) X(syscall) X(sigaltstack) X(__register_atfork) \
	X(execve) X(execvpe) X(fexecve) X(execveat) X(posix_spawn) X(posix_spawnp) \
	X(system) X(popen) X(wordexp)
/* clang-format on */

#define LIBC_FUNCTION_FIELD(name) __typeof__(name) *name;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
struct libc {
	LIBC_FUNCTIONS(LIBC_FUNCTION_FIELD)
};
#pragma GCC diagnostic pop

/*
 * Returns the real functions. The first call looks them up, and comes no later than the runtime's
 * constructors.
 */
const struct libc *libc(void);
/*
 * Returns the real dlsym(). This calls nothing that a sanitizer intercepts, because a sanitizer
 * uses dlsym() to set up its interceptors.
 */
__typeof__(dlsym) *libc_dlsym(void);
/*
 * Returns false if the runtime was loaded after the C library. The program's calls to the C library
 * then bypass the hooks.
 */
bool libc_is_hooked(void);
/* Whether the module with this dynamic section was loaded before the C library. */
bool libc_follows(const void *dynamic);

#endif
