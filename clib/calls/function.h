/*
 * The functions that breakpoints can sit on. Needs the records lock.
 *
 * A file's table is only noted when it is loaded. A function gets its record and its number when a
 * pattern first matches it. The copies of one that a header defines share them.
 */
#ifndef GCLIFE_FUNCTION_H
#define GCLIFE_FUNCTION_H

#include "base/runtime.h"

#include "base/table.h"
#include "pattern.h"

/* What a thread has spent and made. */
struct usage {
	uint64_t wall, cpu, objects, bytes;
};

static inline struct usage usage_between(const struct usage *start, const struct usage *end)
{
	return (struct usage){end->wall - start->wall, end->cpu - start->cpu,
	                      end->objects - start->objects, end->bytes - start->bytes};
}

/* Word by word: a wider load would wait for the stores that have just been made. */
static inline void usage_copy(struct usage *to, const volatile struct usage *from)
{
	to->wall = from->wall;
	to->cpu = from->cpu;
	to->objects = from->objects;
	to->bytes = from->bytes;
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
	if (now < usage->wall)
		return;
	usage->cpu += spent < now - usage->wall ? spent : now - usage->wall;
	usage->wall = now;
}

struct totals {
	uint64_t counted, timed;
	uint64_t missed; /* calls that were to be timed or traced, and could not be */
	struct usage own, total;
};

struct slot {
	struct totals now;
	uint32_t active, timing; /* its frames on this thread's stack, and the timed ones */
	struct totals written;   /* to the trace */
	struct usage open_own, open_total; /* of unfinished calls, while an end is written */
	struct totals zero;                /* where it stood at the last restart */
};

/* Beside the kinds in `active`. */
enum {
	CONDITIONAL = 1 << KIND_COUNT, /* some pattern has a condition */
	DETAILED = 2 << KIND_COUNT,    /* the one for tracing has extras, or names a tracer */
};

enum { MAX_FUNCTIONS = 1 << 20 };

struct function {
	struct gclife_function is;
	_Atomic unsigned active;
	uint32_t number;
	_Atomic uint32_t described; /* in this epoch of the output */
	/* For each kind: its rule's number, and above that the places of the condition. */
	_Atomic uint64_t filters[KIND_COUNT];
	unsigned kinds, paused;
	bool was_set;
	const char *host, *label;
	const char *source; /* its source mark, which tells files of one name apart; may be empty */
	struct node node;
	struct slot shared; /* for threads that have ended, or cannot use their own */
};

/* By number, from 1. It never moves, and is read without the lock. */
extern HIDDEN struct function **functions;
extern HIDDEN uint32_t function_count;

/* Null when there is no room. */
struct function *function_defined(const struct gclife_function *definition, const char *host,
                                  const char *source, bool *is_new);
struct function *function_at(const void *address);

#endif
