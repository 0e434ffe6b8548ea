#include "forking.h"

#include "libc.h"
#include "process.h"
#include "recording.h"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>

/* The records lock guards these from before a fork until after it. */
static struct held held_over_fork;
static sigset_t signals_over_fork;

static THREAD_LOCAL bool follows_fork;
/* liblttng-ust-fork has called us, and will release LTTng's locks itself. */
static THREAD_LOCAL bool is_wrapped;

static void before_fork(void)
{
	if (!unforked.intact)
		process_adopt();
	/* A signal handler that forks may have interrupted us. Its child is adopted later. */
	follows_fork = process_is_own() && self.activity != IN_RUNTIME && process_has_own_lttng();
	if (!follows_fork) {
		if (is_wrapped)
			provider->before_fork(&(sigset_t){0});
		return;
	}
	const struct held held = lock_take(LOCK_RECORDS);
	held_over_fork = held;
	log_drain_all();
	output_flush(); /* the parent may leave in a way that we do not see */
	provider->before_fork(&signals_over_fork);
}

static void end_fork(void (*tell_lttng)(sigset_t *signals))
{
	if (!is_wrapped)
		tell_lttng(&signals_over_fork);
	const struct held held = held_over_fork;
	lock_release(&held);
}

static void after_fork_in_parent(void)
{
	if (follows_fork)
		end_fork(provider->after_fork_parent);
}

static void after_fork_in_child(void)
{
	if (!follows_fork)
		return;
	lock_reset(LOCK_CONTROL);
	process_become_child();
	end_fork(provider->after_fork_child);
}

void forking_prepare(void)
{
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static bool is_in(const char *library, const void *code)
{
	struct dl_find_object found;
	return _dl_find_object((void *)(uintptr_t)code, &found) == 0 &&
	       strstr(found.dlfo_link_map->l_name, library);
}

/* A program with tracepoints of its own may use this, which takes LTTng's locks too early. */
#define WRAPPER "/liblttng-ust-fork.so"

pid_t __fork(void); /* NOLINT(*-reserved-identifier,cert-dcl*): glibc's other name for it */

static pid_t fork_for(const void *caller)
{
	is_wrapped = provider && is_in(WRAPPER, caller);
	if (is_wrapped) {
		sigset_t all;
		sigfillset(&all);
		provider->after_fork_parent(&all);
	}
	const pid_t child = provider && is_in(WRAPPER, *(void *const *)&libc()->fork)
	                            ? __fork()
	                            : libc()->fork();
	is_wrapped = false;
	return child;
}

/*
 * LTTng forks as it starts, if it must make its file in /dev/shm. In a child it starts within the
 * handlers of the program's fork, whose locks those of a second would wait for.
 */
EXPORT pid_t fork(void)
{
	return is_in("/liblttng-ust.so", CALLER) ? _Fork() : fork_for(CALLER);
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
