/* Follows a thread's traced calls, and books what each took when it ends. */
#ifndef GCLIFE_CALL_STACK_H
#define GCLIFE_CALL_STACK_H

#include "calls.h"

struct open_call {
	const struct traced_function *function;
	struct call_figures *figures;
	struct call_node *node; /* of one that no pattern asked for, its caller's */
	uint64_t caller;
	unsigned depth; /* how many up to here were asked for */
	struct cost start, inner;
};

GArray *call_stack_new(void);

static inline struct open_call *call_stack_at(const struct call_thread *thread, unsigned index)
{
	return &g_array_index(thread->stack, struct open_call, index);
}

/*
 * An exit ends its function's latest call, and any above it. One without an entry is passed over:
 * its call began before the recording, or in the parent process.
 */
void call_stack_take(struct call_thread *thread, struct call_step *step);
/* Ends the calls from this index up, as of the thread's latest record, for want of their exits. */
void call_stack_cut(struct call_thread *thread, unsigned index);
/* The same for all that are still under way when the trace ends. They get no exit. */
void call_stack_close(struct call_thread *thread);

#endif
