/* Call stacks of allocations. Each distinct one is kept, and written, once. */
#ifndef GCLIFE_STACK_H
#define GCLIFE_STACK_H

#include "base/runtime.h"
#include "base/table.h"

enum { MAX_STACK_DEPTH = 128 };

struct stack_capture {
	uint32_t depth;
	uint32_t interrupted;              /* the innermost frame that a signal interrupted, or 0 */
	uintptr_t frames[MAX_STACK_DEPTH]; /* return addresses, innermost first */
};

struct stack {
	struct node node;
	uint32_t number;  /* from 1 */
	uint32_t written; /* the epoch of the output that last described it */
	uint32_t depth;
	uintptr_t frames[];
};

/* These need the records lock. stack_find() gives null without memory. */
struct stack *stack_find(const struct stack_capture *capture);
/* Unless the trace has it already. */
void stack_write(struct stack *stack);
void stack_forget_all(void);

#endif
