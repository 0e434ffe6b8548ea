/* Keeps a stack of a thread's open calls, and counts the cost of each call when it ends. */
#ifndef GCLIFE_CALL_STACK_H
#define GCLIFE_CALL_STACK_H

#include "calls.h"

struct open_call {
	const struct traced_function *function;
	struct call_figures *figures;
	struct call_node *node; /* its caller's node, if no pattern asked for this call */
	uint64_t caller;
	unsigned depth; /* how many calls up to this one a pattern asked for */
	struct cost start, inner;
};

GArray *call_stack_new(void);

static inline struct open_call *call_stack_at(const struct call_thread *thread, unsigned index)
{
	return &g_array_index(thread->stack, struct open_call, index);
}

/*
 * Handles an entry or an exit. An exit ends its function's latest call, and any calls above that
 * one. An exit without an entry is ignored: its call began before the recording, or in the parent
 * process.
 */
void call_stack_take(struct call_thread *thread, struct call_step *step);
/* Ends the calls from `index` up, whose exits are missing, at the thread's latest record. */
void call_stack_cut(struct call_thread *thread, unsigned index);
/* Ends all the calls that are open when the trace ends, without reporting exits for them. */
void call_stack_close(struct call_thread *thread);

#endif
