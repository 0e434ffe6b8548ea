/*
 * A clock for one thread that costs half as much as clock_now(). It reads the processor's counter,
 * and adds the time that has passed since a recent reading of the real clock.
 *
 * Each real reading is used for only a few microseconds. So even a counter that changes its rate,
 * or differs between processors, cannot cause a larger error than that.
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
	uint64_t span; /* for how many counts `last` may be used */
	uint64_t rate; /* nanoseconds per count, with COUNTER_RATE_BITS of fraction; 0 if unknown */
	struct counter_reading rated; /* the reading from which the next rate is measured */
};

/* Reads the real clock, makes that reading the new base, and returns the time. */
uint64_t counter_clock_renew(struct counter_clock *clock);

/*
 * Stores the time in `ns`, or returns false if the real clock must be read. The time may be a few
 * nanoseconds earlier than a previous result.
 */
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
