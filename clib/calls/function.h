/*
 * The functions that can have breakpoints, and the figures that are kept for each. Looking a
 * function up needs the records lock.
 *
 * When a compiled file is loaded, the runtime only notes the address of its table. A function gets
 * a struct function and a number when a pattern first matches it. All copies of a function that is
 * defined in a header share both.
 */
#ifndef GCLIFE_FUNCTION_H
#define GCLIFE_FUNCTION_H

#include "base/runtime.h"

#include "base/table.h"
#include "pattern.h"

/* The time that a thread has spent, in nanoseconds, and what it has allocated. */
struct usage {
	uint64_t wall, cpu, objects, bytes;
};

static inline struct usage usage_between(const struct usage *start, const struct usage *end)
{
	return (struct usage){end->wall - start->wall, end->cpu - start->cpu,
	                      end->objects - start->objects, end->bytes - start->bytes};
}

/* This copies word by word, because a wider load would stall on the stores that were just made. */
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

/* Advances both times. CPU time is kept from running backwards, or faster than the wall clock. */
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

/* The figures of one function in one thread. */
struct slot {
	struct totals now;
	uint32_t active;       /* how many of its frames are open */
	uint32_t timing;       /* how many of those are timed */
	struct totals written; /* the part of `now` that is already in the trace */
	/* The usage of unfinished calls. It is set only while an end is being written. */
	struct usage open_own, open_total;
	struct totals zero; /* the value of `now` at the last restart */
};

/* Flags that a function's `active` holds in addition to the kinds of breakpoint. */
enum {
	CONDITIONAL = 1 << KIND_COUNT, /* one of its patterns has a condition */
	DETAILED = 2 << KIND_COUNT,    /* its trace pattern asks for extras, or names a tracer */
};

enum { MAX_FUNCTIONS = 1 << 20 };

struct function {
	struct gclife_function is;
	_Atomic unsigned active;
	uint32_t number;
	_Atomic uint32_t described; /* the epoch of the output in which it was last described */
	/*
	 * For each kind of breakpoint, the low 32 bits hold the number of the rule that set it. The
	 * high bits hold the result of pattern_places(): which arguments the rule's condition
	 * tests.
	 */
	_Atomic uint64_t filters[KIND_COUNT];
	unsigned kinds, paused;
	bool was_set;
	const char *host, *label;
	/* Its source mark, which tells files of the same name apart. It may be empty. */
	const char *source;
	struct node node;
	struct slot shared; /* for threads that have ended, or cannot use their own slot */
};

/* The functions by number, starting at 1. The array never moves, and is read without the lock. */
extern HIDDEN struct function **functions;
extern HIDDEN uint32_t function_count;

/*
 * These find or create a function, by its definition or its address. Both return null if there is
 * no room.
 */
struct function *function_defined(const struct gclife_function *definition, const char *host,
                                  const char *source, bool *is_new);
struct function *function_at(const void *address);

#endif
