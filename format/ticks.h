/*
 * A count of milliseconds that runs while the program allocates. Reading the clock costs about as
 * much as an allocation, so births share one reading, and a thread reads the clock again only when
 * this count has changed. Under `gclife record` the recorder advances the count. Otherwise a thread
 * of the runtime does.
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

/*
 * Each tick lowers the state by one, so counting stops only after the program has been idle for a
 * while.
 */
enum { TICKS_ASLEEP, TICKS_UNWATCHED, TICKS_WATCHED = 20 };

/*
 * The word may be in shared memory, and the wait must be under a second. This is not a cancellation
 * point.
 */
static inline void futex_wait(_Atomic uint32_t *word, uint32_t value, long milliseconds)
{
	kernel_call(SYS_futex, word, FUTEX_WAIT, value,
	            (&(struct timespec){0, milliseconds * 1000 * 1000}));
}

static inline void futex_wake(_Atomic uint32_t *word)
{
	kernel_call(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
}

/* Returns the count, and makes sure that the count will change within about a millisecond. */
static inline uint64_t ticks_watch(struct ticks *ticks)
{
	/*
	 * The count is read first, so that the counting thread moves past this value whichever
	 * state it then finds.
	 */
	const uint64_t count = ticks->count;
	if (ticks->state != TICKS_WATCHED &&
	    atomic_exchange(&ticks->state, TICKS_WATCHED) == TICKS_ASLEEP)
		futex_wake(&ticks->state);
	return count;
}

/* Advances the count by one. If no thread is watching it, waits up to 100 ms for one instead. */
static inline void ticks_step(struct ticks *ticks)
{
	if (ticks->state == TICKS_ASLEEP) {
		futex_wait(&ticks->state, TICKS_ASLEEP, 100);
		return;
	}
	nanosleep(&(struct timespec){.tv_nsec = 1000 * 1000}, NULL);
	if (atomic_fetch_sub(&ticks->state, 1) > TICKS_WATCHED)
		ticks->state = TICKS_UNWATCHED; /* a faulty program has overwritten it */
	ticks->count++;
}

#endif
