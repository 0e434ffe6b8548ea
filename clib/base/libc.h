/*
 * The C library's own functions, behind the hooks of the same names. The hooks are in every
 * descendant of `gclife record`, so each is as safe in a signal handler, and in the child of a
 * vfork, as the function that it stands for.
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

/* What pthread_atfork() calls. NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*) */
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

/* The first call, which is as the library loads or sooner, looks them up. */
const struct libc *libc(void);
/* It calls nothing that a sanitizer intercepts, since those look for their functions by it. */
__typeof__(dlsym) *libc_dlsym(void);
/* False if we were loaded after the C library, so that the program's calls pass our hooks by. */
bool libc_is_hooked(void);

#endif
