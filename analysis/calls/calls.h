/*
 * The summary of a trace's function calls. Its memory grows with the number of functions, threads
 * and call paths, but not with the number of calls.
 */
#ifndef GCLIFE_CALLS_H
#define GCLIFE_CALLS_H

#include "model/model.h"

enum { MAX_COUNTERS = 6 };
/* LTTng's counters follow the last. */
enum cost_part { COST_WALL, COST_CPU, COST_OBJECTS, COST_BYTES, COST_COUNTERS };
enum { COST_PARTS = COST_COUNTERS + MAX_COUNTERS };

/* Either the cost of a call, or the current values of a thread's clocks and counters. */
struct cost {
	uint64_t of[COST_PARTS];
};

/* `own` excludes the measured calls made inside. `total` counts recursive calls only once. */
struct measured {
	uint64_t calls;
	struct cost own, total;
};

/* A function in one process. */
struct traced_function {
	const char *module, *name, *file; /* the file is empty where it is not known */
	const char *host;                 /* its language; may be empty */
	struct homonym *homonym;          /* tells it from others with its label; may be null */
	unsigned line;
	int arity;        /* -1 where it is not known */
	uint32_t id;      /* the runtime's */
	uint64_t address; /* in the process; if the trace has none, a number that is its own */
	uint64_t seen_at; /* the time of the event that described it */
	unsigned kinds;   /* the kinds of breakpoint that the user set on it */
	const struct traced_function
	        *first; /* the same function, in the first process that had it */
};

/* One function in one thread. */
struct call_figures {
	uint64_t counted, missed, unwound;
	struct measured timed, traced;
	unsigned open;          /* how many of its calls are on the stack */
	struct call_node *node; /* the place in the tree that those calls share */
};

/* A path of traced calls. A recursive call is folded into the outermost one. */
struct call_node {
	const struct traced_function *function; /* null at the root */
	struct measured traced;
	GHashTable *children; /* by function; may be null */
};

struct call_thread {
	struct process *process;
	uint32_t id;         /* 0 for calls that the runtime could not give to a thread */
	GHashTable *figures; /* by function */
	struct call_node *root;
	GArray *stack;      /* see call_stack.c */
	struct cost latest; /* at its last record */
	struct cost packed; /* the base for the deltas in its next packed record */
	bool is_in_step;    /* no record was missed, so `packed` is valid */
	uint64_t clock_offset;
};

/* A pattern that was set. */
struct traced_pattern {
	const char *text;
	unsigned kind;
	int64_t matched; /* or an enum gclife_error */
};

/* How many of each event. */
struct call_counts {
	uint64_t packets, events, totals;
};

enum call_source { FROM_PLAIN, FROM_PACKED, FROM_PROFILE };

/* The calls of one process. */
struct calls {
	GHashTable *functions, *threads; /* by id; LTTng's functions by address */
	GArray *patterns;
	enum call_source source;

	/* For checking that nothing is missing. */
	struct call_counts seen, claimed;
	uint64_t lost, damaged, guessed_ends;
	uint32_t flags;
	bool ended, lacks_threads;
	bool has_bare_exits; /* its exit events do not name their function */
};

/* What all processes share. */
struct call_book {
	GHashTable *functions; /* the first of each, by its description */
	GPtrArray *nodes;      /* the first is the root of the tree of all threads */
	struct symbols *symbols;
	GPtrArray *counters; /* their names; null before the first traced call */
	bool counters_differ;
};

enum step_kind { STEP_ENTERED, STEP_RETURNED, STEP_UNWOUND };

/* A traced call's entry or exit. */
struct call_step {
	enum step_kind kind;
	const struct call_thread *thread;
	const struct traced_function *function; /* may be null for an exit; the stack then tells */
	struct cost at;
	const char *values; /* the arguments or the result; may be empty */
	uint64_t caller;    /* a return address, or 0 */
	unsigned depth;     /* from 0 */
};

static inline uint64_t step_time(const struct call_step *step)
{
	return step->at.of[COST_WALL] + step->thread->clock_offset;
}

static inline bool wants_calls(const struct model *model)
{
	return model->interests.call_figures || model->interests.calls.take;
}

/* These create what does not exist yet. */
struct call_book *model_call_book(struct model *model);
struct calls *process_calls(struct process *process);
struct call_thread *calls_thread(struct process *process, uint32_t id);
struct call_figures *thread_figures(struct call_thread *thread,
                                    const struct traced_function *function);
struct call_node *node_child(struct call_book *book, struct call_node *parent,
                             const struct traced_function *function);

struct call_node *node_new(struct call_book *book, const struct traced_function *function);
void measured_add(struct measured *sum, const struct measured *more);

#endif
