/*
 * What /proc tells of a thread that sleeps in a system call, before it is stopped. Stopping a
 * thread wakes it as a signal would. The kernel resumes most calls unnoticed, but not all.
 */
#ifndef GCLIFE_SLEEPERS_H
#define GCLIFE_SLEEPERS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct sleeper {
	long call; /* -1 if the thread is not asleep in a system call */
	uintptr_t arguments[6], stack;
	/* If it has such a timeout as below, when the call began by g_get_monotonic_time(); or else
	 * 0. */
	int64_t began;
	uint64_t switches; /* how often the thread had left a processor by then */
};

struct sleeper sleeper_of(pid_t thread);
/* Whether a stop could make the call return after it has moved only a part of its bytes. */
bool sleeper_is_in_transfer(pid_t thread, const struct sleeper *sleeper);
/* Where a call has a relative timeout that starts afresh when the call is repeated. */
struct timeout_argument {
	int index;        /* -1 if it has none */
	bool is_timespec; /* the address of one; otherwise it is a number of milliseconds */
};

struct timeout_argument sleeper_timeout(long call);
/* Sets `began`, which is never earlier than the truth, if the kernel tells. */
void sleeper_find_start(pid_t thread, struct sleeper *sleeper);
/* Whether the thread, which is stopped now, has not run since `sleeper` was read. */
bool sleeper_slept_until_stop(pid_t thread, const struct sleeper *sleeper);

#endif
