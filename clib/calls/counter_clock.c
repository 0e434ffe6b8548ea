#include "counter_clock.h"

enum {
	SERVES_NS = 5 * 1000,
	/* In counts. A reading that takes longer was interrupted, and is not used as a base. */
	LONGEST_READING = 1000,
	SHORTEST_RATED_NS = 1000 * 1000,
	LONGEST_RATED_NS = 1000 * 1000 * 1000,
};

uint64_t counter_clock_renew(struct counter_clock *clock)
{
	const uint64_t before = processor_counter(), ns = clock_now();
	const struct counter_reading now = {processor_counter(), ns};
	clock->span = 0;
	if (now.count - before > LONGEST_READING)
		return ns;
	const uint64_t since = ns - clock->rated.ns;
	if (since >= SHORTEST_RATED_NS) {
		if (since < LONGEST_RATED_NS && now.count > clock->rated.count)
			clock->rate =
			        (since << COUNTER_RATE_BITS) / (now.count - clock->rated.count);
		clock->rated = now;
	}
	clock->last = now;
	if (clock->rate)
		clock->span = ((uint64_t)SERVES_NS << COUNTER_RATE_BITS) / clock->rate;
	return ns;
}
