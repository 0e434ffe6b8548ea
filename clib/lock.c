#include "lock.h"

#include <errno.h>
#include <pthread.h>

static pthread_mutex_t mutexes[LOCK_COUNT] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

struct held lock_take(enum lock lock)
{
	struct held held = {.lock = lock, .activity = self.activity, .error = errno};
	self.activity = IN_RUNTIME;
	/* LTTng waits for room in poll(), which is a cancellation point. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &held.cancellation);
	pthread_mutex_lock(&mutexes[lock]);
	return held;
}

void lock_release(const struct held *held)
{
	pthread_mutex_unlock(&mutexes[held->lock]);
	self.activity = held->activity;
	errno = held->error;
	pthread_setcancelstate(held->cancellation, NULL);
}

void lock_reset_control(void)
{
	pthread_mutex_init(&mutexes[LOCK_CONTROL], NULL);
}
