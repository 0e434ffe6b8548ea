/* The hooks on creating processes and threads, and on _exit(). */
#include "base/libc.h"
#include "calls/thread_events.h"
#include "checks/waiting_stacks.h"
#include "kernel.h"
#include "libgc/hazard.h"
#include "lifecycle/exit.h"
#include "lifecycle/fork.h"

#include <fcntl.h>

EXPORT pid_t fork(void)
{
	return fork_for(CALLER);
}

/* daemon() is reimplemented, because glibc's ends the parent by an _exit() that no hook sees. */
EXPORT int daemon(int nochdir, int noclose)
{
	const pid_t child = fork_for(CALLER);
	if (child > 0)
		_exit(0);
	if (child < 0 || setsid() < 0)
		return -1;
	if (!nochdir)
		(void)!chdir("/");
	const int null = noclose ? 0 : open("/dev/null", O_RDWR);
	for (int standard = 0; !noclose && null >= 0 && standard <= STDERR_FILENO; standard++)
		dup2(null, standard);
	if (null > STDERR_FILENO)
		close(null);
	return null < 0 ? -1 : 0;
}

EXPORT void _exit(int status)
{
	exit_at_once();
	for (;;)
		kernel_call(SYS_exit_group, status);
}

EXPORT void _Exit(int status)
{
	_exit(status);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument)
{
	fork_notice();
	const int error = thread_events_create(thread, attributes, routine, argument);
	if (!error)
		waiting_stacks_note_thread(thread);
	return error;
}

/* NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*) */
EXPORT int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                             void *module)
{
	hazard_note_fork_handler((const void *)child);
	return libc()->__register_atfork(prepare, parent, child, module);
}
