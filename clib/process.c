#include "process.h"

#include "census.h"
#include "last_thread.h"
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

static THREAD_LOCAL bool follows_fork;

static void before_fork(void)
{
	/* A signal handler that forks may have interrupted us, with the lock held. */
	follows_fork = own_pid == getpid() && self.activity != IN_RUNTIME;
	if (!follows_fork)
		return;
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
	if (!follows_fork)
		return;
	provider->after_fork_parent(&signals_over_fork);
	end_fork();
}

static void after_fork_in_child(void)
{
	if (!follows_fork)
		return;
	own_pid = getpid();
	last_thread_follow_main();
	self.random = 0;
	self.until_sample = 0;
	lock_reset_control();
	ticker_forget();
	log_disown_others();
	recording_forked();
	provider->after_fork_child(&signals_over_fork);
	end_fork();
}

static void write_last_records(void)
{
	if (own_pid == getpid() && self.activity != IN_RUNTIME && output_is_open())
		recording_finish(recording.kinds ? census_take() : 0);
}

static void at_exit(void)
{
	write_last_records();
	if (own_pid != getpid() && output_is_open())
		output_stray_process();
}

static void register_handlers(void)
{
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
	if (gettid() == getpid())
		last_thread_follow_main();
}

void process_prepare(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, register_handlers);
}

void process_follow(void)
{
	own_pid = getpid();
	recording.switches = provider->switches;
	provider->at_exit = at_exit;
}

EXPORT void _exit(int status)
{
	write_last_records();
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
