/*
 * clock_now() at half the cost, for one thread: the processor's counter, from a recent true
 * reading.
 *
 * A reading serves for only a few microseconds. So a counter that changes its rate, or differs
 * between processors, can put a time off by no more than that.
 */
#ifndef GCLIFE_COUNTER_CLOCK_H
#define GCLIFE_COUNTER_CLOCK_H

#include "base/runtime.h"
#include "processor/processor.h"

enum { COUNTER_RATE_BITS = 24 };

struct counter_reading {
	uint64_t count, ns;
};

struct counter_clock {
	struct counter_reading last;
	uint64_t span; /* the counts for which `last` serves */
	uint64_t rate; /* nanoseconds for each count, with COUNTER_RATE_BITS of fraction; or 0 */
	struct counter_reading rated; /* from which the next rate is taken */
};

uint64_t counter_clock_renew(struct counter_clock *clock);

/* False if a true reading is due. It may fall some nanoseconds behind an earlier result. */
static inline bool counter_clock_read(const struct counter_clock *clock, uint64_t *ns)
{
	const uint64_t counts = processor_counter() - clock->last.count;
	*ns = clock->last.ns + (counts * clock->rate >> COUNTER_RATE_BITS);
	return counts < clock->span;
}

static inline uint64_t counter_clock_now(struct counter_clock *clock)
{
	uint64_t ns;
	return LIKELY(counter_clock_read(clock, &ns)) ? ns : counter_clock_renew(clock);
}

#endif
