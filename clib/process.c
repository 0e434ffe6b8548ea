#include "process.h"

#include "census.h"
#include "libgc.h"
#include "lock.h"
#include "recording.h"
#include "ticker.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The child of a vfork shares our memory but is not this process. */
static pid_t own_pid;

/* The records lock guards these from before a fork until after it. */
static struct held held_over_fork;
static sigset_t signals_over_fork;

static void before_fork(void)
{
	struct held held = lock_take(LOCK_RECORDS);
	held_over_fork = held;
	log_drain_all();
	output_flush(); /* the parent may leave by _exit, as daemon(3) does */
	provider->before_fork(&signals_over_fork);
}

static void end_fork(void)
{
	struct held held = held_over_fork;
	lock_release(&held);
}

static void after_fork_in_parent(void)
{
	provider->after_fork_parent(&signals_over_fork);
	end_fork();
}

static void after_fork_in_child(void)
{
	own_pid = getpid();
	self.random = 0;
	self.until_sample = 0;
	lock_reset_control();
	ticker_forget();
	log_disown_others();
	recording_forked();
	provider->after_fork_child(&signals_over_fork);
	end_fork();
}

static bool has_last_records(void)
{
	return own_pid == getpid() && self.activity != IN_RUNTIME && output_is_open();
}

static void at_exit(void)
{
	if (has_last_records())
		recording_finish(census_take(stack_main_returned()));
}

void process_follow(void)
{
	own_pid = getpid();
	recording.switches = provider->switches;
	provider->at_exit = at_exit;
	/* Before libgc registers its own, so that a fork takes its lock first and ours second. */
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

EXPORT void _exit(int status)
{
	if (has_last_records())
		recording_finish(census_take(false));
	for (;;)
		syscall(SYS_exit_group, status);
}

EXPORT void _Exit(int status)
{
	_exit(status);
}

EXPORT int dlclose(void *handle)
{
	int (*unload)(void *);
	*(void **)&unload = dlsym(RTLD_NEXT, "dlclose");
	int result = unload(handle);
	if (site_cache && self.activity != IN_RUNTIME) {
		HOLD(LOCK_RECORDS);
		site_forget_places();
		stack_forget_all();
		module_forget_all();
	}
	return result;
}
