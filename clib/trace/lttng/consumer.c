#include "consumer.h"

#include <fcntl.h>
#include <unistd.h>

enum { BYTES_PER_LOOK = 128 * EVENT_SMALL, EVENT_LARGE = 4096, MOST_LONG_WAITS = 2 };

/* This is half of the time for which gclife's sessions let an event block. */
static const uint64_t long_wait = UINT64_C(5) * 1000 * 1000 * 1000;

/*
 * `seen` is the result of the last check. It holds only while there are still `pipes_seen` pipes.
 */
static _Atomic enum consumer seen;
static _Atomic unsigned pipes_seen;
static unsigned long_waits;
static pid_t counters_owner;

enum consumer consumer_state(void)
{
	return held_pipes_count() == PEEK(pipes_seen) ? PEEK(seen) : CONSUMER_LISTENS;
}

static bool maps_counters(void)
{
	static const char name[] = "[perf_event]";
	enum { OVERLAP = sizeof name };
	static char text[OVERLAP + 4096];
	const int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	bool found = false;
	for (ssize_t size;
	     !found && (size = read(maps, text + OVERLAP, sizeof text - OVERLAP)) > 0;) {
		found = memmem(text, OVERLAP + (size_t)size, name, sizeof name - 1);
		memmove(text, text + size, OVERLAP);
	}
	close(maps);
	memset(text, 0, OVERLAP);
	return found;
}

void consumer_note_counters(void)
{
	if (!counters_owner && maps_counters())
		counters_owner = getpid();
}

void consumer_forget_counters(void)
{
	counters_owner = 0;
}

static void look(void)
{
	const unsigned count = held_pipes_count();
	if (count != pipes_seen)
		long_waits = 0;
	const bool lacks_counters = counters_owner && counters_owner != getpid();
	seen = long_waits >= MOST_LONG_WAITS || lacks_counters ? CONSUMER_DEAD : held_pipes_show();
	pipes_seen = count;
}

uint64_t consumer_admit(struct meter *meter, size_t bytes)
{
	static uint64_t looked_at;
	static size_t bytes_since;
	const uint64_t now = clock_coarse();
	const bool is_essential = bytes == EVENT_ESSENTIAL;
	if (is_essential || bytes >= EVENT_LARGE || now != looked_at ||
	    (bytes_since += bytes) >= BYTES_PER_LOOK) {
		looked_at = now;
		bytes_since = 0;
		look();
	}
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
