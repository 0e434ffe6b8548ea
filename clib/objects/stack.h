/* Call stacks of allocations. Each distinct one is kept, and written, once. */
#ifndef GCLIFE_STACK_H
#define GCLIFE_STACK_H

#include "base/runtime.h"
#include "base/table.h"

enum { MAX_STACK_DEPTH = 128 };

struct stack_capture {
	uint32_t depth;
	uint32_t interrupted;            /* the innermost frame that a signal interrupted, or 0 */
	bool rigid;                      /* every frame has a fixed size, and so ... */
	uint16_t slots[MAX_STACK_DEPTH]; /* ... each address lies this many words above the first */
	uintptr_t frames[MAX_STACK_DEPTH]; /* return addresses, innermost first */
};

struct stack {
	struct node node;
	uint32_t number;  /* from 1 */
	uint32_t written; /* the epoch of the output that last described it */
	uint32_t depth;
	const uint16_t *slots; /* as in struct stack_capture; null unless it is rigid */
	uintptr_t frames[];
};

/*
 * Whether this is the stack above a return address. Each address that matches proves where the next
 * one lies, so nothing is read that a walk would not read; but the loads need not wait for another.
 */
static inline bool stack_is_above(const struct stack *stack, const uintptr_t *return_address)
{
	for (uint32_t i = 0; i < stack->depth; i++)
		if (return_address[stack->slots[i]] != stack->frames[i])
			return false;
	return true;
}

/* These need the records lock. stack_find() gives null without memory. */
struct stack *stack_find(const struct stack_capture *capture);
/* Unless the trace has it already. */
void stack_write(struct stack *stack);
void stack_forget_all(void);

#endif
