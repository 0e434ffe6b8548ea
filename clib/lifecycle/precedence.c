#include "precedence.h"

#include "base/lock.h"
#include "base/process.h"
#include "format/ticks.h"

#include <errno.h>

enum { PAUSE_NS = 1000 * 1000 * 1000, STEP_MS = 100 };

static const void *_Atomic holder; /* the address of a thread's `paused_in` */
/* This number is odd while a thread has precedence. */
static _Atomic uint32_t period;
static THREAD_LOCAL uint32_t paused_in;

void precedence_take(void)
{
	holder = &paused_in;
	period |= 1;
}

void precedence_drop(void)
{
	if (!(period & 1))
		return;
	period++;
	futex_wake(&period);
}

void precedence_yield(void)
{
	const uint32_t now = PEEK(period);
	if (LIKELY(!(now & 1)) || paused_in == now || holder == &paused_in || lock_is_held())
		return;
	const int error = errno;
	const uint64_t deadline = clock_now() + PAUSE_NS;
	while (period == now && holder != &paused_in && clock_now() < deadline)
		futex_wait(&period, now, STEP_MS);
	paused_in = holder == &paused_in ? 0 : now;
	errno = error;
}
