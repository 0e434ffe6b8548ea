/* Call stacks of allocations. Each distinct one is kept, and written, once. */
#ifndef GCLIFE_STACK_H
#define GCLIFE_STACK_H

#include "runtime.h"
#include "table.h"

enum { MAX_STACK_DEPTH = 128 };

struct stack_capture {
	uint32_t depth;
	uintptr_t frames[MAX_STACK_DEPTH]; /* return addresses, innermost first */
};

struct stack {
	struct node node;
	uint32_t number;  /* from 1 */
	uint32_t written; /* the generation of output that last described it */
	uint32_t depth;
	uintptr_t frames[];
};

/* The program's frames above the hook that is running. Hold no lock. */
void stack_capture(struct stack_capture *capture);
/* Whether all that is left of this thread's stack is the C library on its way out. */
bool stack_main_returned(void);

/* These need the records lock. stack_find() gives null without memory. */
struct stack *stack_find(const struct stack_capture *capture);
void stack_forget_all(void);

#endif
