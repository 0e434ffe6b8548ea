#include "ticker.h"

#include "recording.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

enum { TICK_NS = 1000 * 1000, FLUSH_NS = 100 * 1000 * 1000, SECOND_NS = 1000 * 1000 * 1000 };

_Atomic uint64_t ticker_ticks = 1;
static bool running;
static sem_t alarm_bell;

/* Only the step from ASLEEP to WATCHED costs the program a system call. */
enum { ASLEEP, UNWATCHED, WATCHED };
static _Atomic int state;

/* False when nobody has read the count since the last tick. */
static bool tick(void)
{
	nanosleep(&(struct timespec){.tv_nsec = TICK_NS}, NULL);
	bool watched = atomic_fetch_sub(&state, 1) == WATCHED;
	atomic_fetch_add(&ticker_ticks, 1);
	return watched;
}

static bool woken_before(uint64_t deadline)
{
	struct timespec until = {(time_t)(deadline / SECOND_NS), (long)(deadline % SECOND_NS)};
	return sem_clockwait(&alarm_bell, CLOCK_MONOTONIC, &until) == 0;
}

static void *run(void *unused)
{
	uint64_t flush_at = clock_now() + FLUSH_NS;
	for (bool awake = true;;) {
		awake = awake ? tick() : woken_before(flush_at);
		if (clock_now() >= flush_at) {
			if (!recording_flush() && !awake)
				awake = sem_wait(&alarm_bell) == 0;
			flush_at = clock_now() + FLUSH_NS;
		}
	}
	return unused;
}

static bool start(void)
{
	sigset_t all, before;
	pthread_t thread;
	sem_init(&alarm_bell, 0, 0);
	state = WATCHED;
	sigfillset(&all); /* the program's signals must go to the program's threads */
	pthread_sigmask(SIG_SETMASK, &all, &before);
	bool started = pthread_create(&thread, NULL, run, NULL) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (started) {
		pthread_setname_np(thread, "gclife-ticker");
		pthread_detach(thread);
	}
	return started;
}

uint64_t ticker_watch(void)
{
	/* Read first: whichever way the ticker then finds `state`, it moves past this count. */
	uint64_t ticks = atomic_load(&ticker_ticks);
	if (!running && !(running = start()))
		return 0; /* no count matches, so each birth reads the clock */
	if (atomic_exchange(&state, WATCHED) == ASLEEP)
		sem_post(&alarm_bell);
	return ticks;
}

void ticker_forget(void)
{
	running = false;
}
