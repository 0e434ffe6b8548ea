/* Call stacks of allocations. Each distinct one is kept, and written, once. */
#ifndef GCLIFE_STACK_H
#define GCLIFE_STACK_H

#include "table.h"
#include "unwind_cache.h"

struct stack {
	struct node node;
	uint32_t number;  /* from 1 */
	uint32_t written; /* the generation of output that last described it */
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
void stack_forget_all(void);

#endif
