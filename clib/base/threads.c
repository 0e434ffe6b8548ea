#include "threads.h"

#include "activity.h"
#include "libc.h"
#include "process.h"
#include "signal_stack.h"

#include <errno.h>
#include <pthread.h>

static struct thread *_Atomic threads;
static THREAD_LOCAL struct thread *own;
static _Atomic bool has_helpers, has_key;
static pthread_key_t key;

struct thread *threads_first(void)
{
	return threads;
}

const void *threads_list(void)
{
	return &threads;
}

void threads_set_key(pthread_key_t created)
{
	key = created;
	has_key = true;
}

void threads_provide_signal_stack(void)
{
	if (own)
		signal_stack_provide(&own->signal_stack);
}

struct thread *threads_join(void)
{
	if (own || !has_key)
		return own;
	for (own = threads; own && own->id;)
		own = own->next;
	if (!own && (own = memory_keep(sizeof *own))) {
		own->next = threads;
		threads = own;
	}
	if (own) {
		own->id = (uint32_t)gettid();
		own->storage = (uintptr_t)__builtin_thread_pointer();
		pthread_setspecific(key, own);
		threads_provide_signal_stack();
	}
	return own;
}

void threads_leave(void)
{
	signal_stack_withdraw();
	if (own)
		own->id = 0;
	own = NULL;
}

void threads_forked(void)
{
	FOR_EACH_THREAD (thread)
		thread->id = thread == own ? (uint32_t)gettid() : 0;
}

bool threads_start_helper(void *(*run)(void *), const char *name)
{
	if (process_is_sandboxed())
		return false;
	const enum activity outer = activity_enter(IN_RUNTIME);
	const int error = errno;
	sigset_t all, before;
	pthread_t thread;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	const bool started = libc()->pthread_create(&thread, NULL, run, NULL) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (started) {
		pthread_setname_np(thread, name);
		pthread_detach(thread);
		has_helpers = true;
	}
	activity_leave(outer);
	errno = error;
	return started;
}

bool threads_have_helpers(void)
{
	return has_helpers;
}
