#include "lttng/consumer.h"

#include "lttng/held_descriptors.h"

enum { EVENTS_PER_LOOK = 128, MOST_LONG_WAITS = 2 };

/* Half of what gclife's sessions let an event wait. */
static const uint64_t long_wait = UINT64_C(5) * 1000 * 1000 * 1000;

static _Atomic unsigned pipes;
/* Only while `pipes` is what it was then. */
static _Atomic enum consumer seen;
static _Atomic unsigned pipes_seen;
static unsigned long_waits;

enum consumer consumer_state(void)
{
	return PEEK(pipes) == PEEK(pipes_seen) ? PEEK(seen) : CONSUMER_LISTENS;
}

void consumer_welcome(void)
{
	pipes++;
}

static void look(void)
{
	const unsigned count = pipes;
	if (count != pipes_seen)
		long_waits = 0;
	seen = long_waits >= MOST_LONG_WAITS ? CONSUMER_DEAD : held_pipes_show();
	pipes_seen = count;
}

uint64_t consumer_admit(size_t bytes)
{
	static uint64_t looked_at;
	static unsigned events;
	const uint64_t now = clock_coarse();
	if (bytes != EVENT_SMALL || now != looked_at || ++events % EVENTS_PER_LOOK == 0) {
		looked_at = now;
		look();
	}
	struct meter *meter = gclife_provider_1()->meter;
	const bool is_essential = bytes == EVENT_ESSENTIAL;
	return consumer_state() == CONSUMER_LISTENS &&
	                       (!meter ||
	                        meter_spend(meter, is_essential ? EVENT_SMALL : (int64_t)bytes,
	                                    is_essential))
	               ? now
	               : 0;
}

void consumer_note_wait(uint64_t since)
{
	long_waits = clock_coarse() - since >= long_wait ? long_waits + 1 : 0;
}
