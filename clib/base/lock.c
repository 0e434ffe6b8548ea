#include "lock.h"

#include "activity.h"
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/single_threaded.h>

static pthread_mutex_t mutexes[LOCK_COUNT] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

static THREAD_LOCAL volatile unsigned depth;
static THREAD_LOCAL volatile bool lets_through;
static THREAD_LOCAL _Atomic uint64_t held_back; /* the deferred signals; bit 0 is signal 1 */

static __attribute__((noinline)) void unblock_held_back(void)
{
	sigset_t signals;
	sigemptyset(&signals);
	for (uint64_t bits = atomic_exchange(&held_back, 0); bits; bits &= bits - 1)
		sigaddset(&signals, __builtin_ctzll(bits) + 1);
	pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

/*
 * Spins briefly for the mutex. Its holder is usually draining a log, which takes less time than
 * putting a thread to sleep and waking it.
 */
static bool spin_for(pthread_mutex_t *mutex)
{
	enum { TRIES = 100 };
	for (int i = 0; i < TRIES; i++) {
		if (pthread_mutex_trylock(mutex) == 0)
			return true;
		processor_relax();
	}
	return false;
}

static inline struct held take(enum lock lock, bool may_wait)
{
	depth++;
	struct held held = {lock, activity_enter(IN_RUNTIME), errno, -1};
	/* Disable cancellation, since LTTng waits for room in poll(), a cancellation point. */
	if (may_wait)
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &held.cancellation);
	if (__libc_single_threaded || !spin_for(&mutexes[lock]))
		pthread_mutex_lock(&mutexes[lock]);
	return held;
}

const int *lock_word(enum lock lock)
{
	return &mutexes[lock].__data.__lock;
}

struct held lock_take(enum lock lock)
{
	return take(lock, true);
}

struct held lock_take_briefly(enum lock lock)
{
	return take(lock, false);
}

static inline void leave(const struct held *held)
{
	activity_leave(held->activity);
	errno = held->error;
	lets_through = false;
	const bool was_last = --depth == 0;
	if (held->cancellation >= 0)
		/* This call may cancel the thread. */
		pthread_setcancelstate(held->cancellation, NULL);
	if (was_last && PEEK(held_back))
		unblock_held_back();
}

bool lock_try(enum lock lock, struct held *held)
{
	depth++;
	*held = (struct held){lock, activity_enter(IN_RUNTIME), errno, -1};
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &held->cancellation);
	const bool is_taken = spin_for(&mutexes[lock]);
	if (!is_taken)
		leave(held);
	return is_taken;
}

void lock_release(const struct held *held)
{
	pthread_mutex_unlock(&mutexes[held->lock]);
	leave(held);
}

bool lock_is_held(void)
{
	return depth;
}

bool lock_reset(enum lock lock)
{
	const bool was_held = pthread_mutex_trylock(&mutexes[lock]) != 0;
	pthread_mutex_init(&mutexes[lock], NULL);
	return was_held;
}

bool lock_holds_signals_back(void)
{
	return depth && !lets_through;
}

void lock_unblock_on_release(int signal)
{
	held_back |= (uint64_t)1 << (signal - 1);
}

void lock_let_signals_through(void)
{
	lets_through = true;
	unblock_held_back();
}
