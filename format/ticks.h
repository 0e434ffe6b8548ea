/*
 * A count of milliseconds that runs while the program allocates. A clock reading costs about as
 * much as an allocation, so births share one, and a thread takes the next when the count has moved.
 * Under `gclife record` the recorder counts, and otherwise a thread of the runtime's.
 */
#ifndef GCLIFE_TICKS_H
#define GCLIFE_TICKS_H

#include "kernel.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

struct ticks {
	_Alignas(64) _Atomic uint64_t count;
	/* Only the step from TICKS_ASLEEP to TICKS_WATCHED costs the program a system call. */
	_Alignas(64) _Atomic uint32_t state;
};

/* The state counts down, so that a short pause of the program does not put the count to sleep. */
enum { TICKS_ASLEEP, TICKS_UNWATCHED, TICKS_WATCHED = 20 };

/* The word may be in shared memory. No cancellation point; less than a second. */
static inline void futex_wait(_Atomic uint32_t *word, uint32_t value, long milliseconds)
{
	kernel_call(SYS_futex, word, FUTEX_WAIT, value,
	            (&(struct timespec){0, milliseconds * 1000 * 1000}));
}

static inline void futex_wake(_Atomic uint32_t *word)
{
	kernel_call(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
}

/* The count, which will move within about a millisecond. */
static inline uint64_t ticks_watch(struct ticks *ticks)
{
	/* Read first: whichever way the counting thread then finds `state`, it moves past this. */
	const uint64_t count = ticks->count;
	if (ticks->state != TICKS_WATCHED &&
	    atomic_exchange(&ticks->state, TICKS_WATCHED) == TICKS_ASLEEP)
		futex_wake(&ticks->state);
	return count;
}

/* Counts one, or if nobody is watching, waits up to a tenth of a second for someone to. */
static inline void ticks_step(struct ticks *ticks)
{
	if (ticks->state == TICKS_ASLEEP) {
		futex_wait(&ticks->state, TICKS_ASLEEP, 100);
		return;
	}
	nanosleep(&(struct timespec){.tv_nsec = 1000 * 1000}, NULL);
	if (atomic_fetch_sub(&ticks->state, 1) > TICKS_WATCHED)
		ticks->state = TICKS_UNWATCHED; /* a faulty program has written there */
	ticks->count++;
}

#endif
