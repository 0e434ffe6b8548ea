/* The hooks on fork, exit, threads and sandboxes. */
#include "base/process.h"
#include "base/libc.h"
#include "features/calls/thread_events.h"
#include "libgc/libgc.h"
#include "lifecycle/exit.h"
#include "lifecycle/fork.h"
#include "lifecycle/recording.h"
#include "lifecycle/signals.h"
#include "trace/modules.h"

#include <fcntl.h>
#include <stdarg.h>

EXPORT pid_t fork(void)
{
	return fork_for(CALLER);
}

/* The C library's own leaves the parent by an _exit that no hook sees. */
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
		syscall(SYS_exit_group, status);
}

EXPORT void _Exit(int status)
{
	_exit(status);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument)
{
	return thread_events_create(thread, attributes, routine, argument);
}

/* Whatever needs a file or a mapping is done while that is still allowed. */
static void enter_sandbox(void)
{
	if (!process_is_own() || lock_is_held() || process_is_sandboxed())
		return;
	const int error = errno;
	modules_find_executable();
	if (libgc.version && self.activity == IN_PROGRAM && settings.recording)
		recording_update();
	process_enter_sandbox();
	signals_step_aside();
	errno = error;
}

/* A filter that is set by the system call seccomp needs the first of these, or else root. */
EXPORT int prctl(int option, ...)
{
	unsigned long words[4];
	va_list rest;
	va_start(rest, option);
	for (size_t i = 0; i < 4; i++)
		words[i] = va_arg(rest, unsigned long);
	va_end(rest);
	if (option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP)
		enter_sandbox();
	return libc()->prctl(option, words[0], words[1], words[2], words[3]);
}
