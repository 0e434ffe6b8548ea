#include "list_lock.h"

#include "base/runtime.h"
#include "format/ticks.h"

#include <errno.h>
#include <pthread.h>

enum { FREE, TAKEN, CONTENDED };
static _Atomic uint32_t state;
static THREAD_LOCAL volatile bool has_lock;
static THREAD_LOCAL bool taken_for_fork;

bool list_lock_take(void)
{
	enum { WAIT_MS = 500 };
	if (has_lock)
		return false;
	has_lock = true;
	if (atomic_compare_exchange_strong(&state, &(uint32_t){FREE}, TAKEN))
		return true;
	const int error = errno;
	while (atomic_exchange(&state, CONTENDED) != FREE)
		futex_wait(&state, CONTENDED, WAIT_MS);
	errno = error;
	return true;
}

void list_lock_release(const bool *was_taken)
{
	if (!*was_taken)
		return;
	if (atomic_exchange(&state, FREE) == CONTENDED)
		futex_wake(&state);
	has_lock = false;
}

static void before_fork(void)
{
	taken_for_fork = list_lock_take();
}

static void after_fork(void)
{
	list_lock_release(&taken_for_fork);
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
	pthread_atfork(before_fork, after_fork, after_fork);
}
