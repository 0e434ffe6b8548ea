/* The figures of count and time breakpoints, which each thread keeps. Needs the records lock. */
#ifndef GCLIFE_TOTALS_H
#define GCLIFE_TOTALS_H

#include "tracee.h"

static inline struct usage usage_between(const struct usage *start, const struct usage *end)
{
	return (struct usage){end->wall - start->wall, end->cpu - start->cpu,
	                      end->objects - start->objects, end->bytes - start->bytes};
}

static inline void usage_add(struct usage *sum, struct usage more)
{
	*sum = (struct usage){sum->wall + more.wall, sum->cpu + more.cpu,
	                      sum->objects + more.objects, sum->bytes + more.bytes};
}

/* CPU time never runs backwards, nor faster than the clock. */
static inline void usage_advance(struct usage *usage, uint64_t now, const struct timespec *clock)
{
	const uint64_t cpu = (uint64_t)clock->tv_sec * 1000000000 + (uint64_t)clock->tv_nsec;
	const uint64_t spent = cpu > usage->cpu ? cpu - usage->cpu : 0;
	usage->cpu += spent < now - usage->wall ? spent : now - usage->wall;
	usage->wall = now;
}

struct readings {
	struct region memory; /* of struct gclife_reading; for the caller to release */
	size_t count;
};

/* The number of functions that matched, or an enum gclife_error. */
long totals_read(const char *text, struct readings *readings);
/* Starts the readings from 0. The trace still gets every call. */
void totals_restart(struct function *function, unsigned kinds);
/* Writes what is new to the trace; at the end, with the time of the calls still under way. */
void totals_write(bool is_last);
void totals_retire(struct tracee *thread);
void totals_forked(void);

#endif
