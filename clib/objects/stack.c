#include "stack.h"

#include "trace/modules.h"
#include "trace/output.h"

#include <string.h>

static struct table stacks;
static uint32_t stack_count;

struct stack *stack_find(const struct stack_capture *capture)
{
	size_t size = capture->depth * sizeof *capture->frames;
	uint64_t hash = 0;
	for (uint32_t i = 0; i < capture->depth; i++)
		hash = (hash << 7 | hash >> 57) * 5 + capture->frames[i];
	hash = hash_mix(hash >> 32, hash);
	for (struct node *node = table_chain(&stacks, hash); node; node = node->next) {
		struct stack *known = (struct stack *)node;
		if (node->hash == hash && known->depth == capture->depth &&
		    memcmp(known->frames, capture->frames, size) == 0)
			return known;
	}
	struct stack *stack = memory_keep(sizeof *stack + size);
	if (!stack)
		return NULL;
	*stack =
	        (struct stack){.node.hash = hash, .number = ++stack_count, .depth = capture->depth};
	memcpy(stack->frames, capture->frames, size);
	return table_add(&stacks, &stack->node) ? stack : NULL;
}

void stack_write(struct stack *stack)
{
	if (stack->written == output_epoch())
		return;
	stack->written = output_epoch();
	for (uint32_t i = 0; i < stack->depth; i++)
		module_of((const void *)stack->frames[i]);
	output_write(&(struct record){RECORD_STACK,
	                              stack->depth * (uint32_t)sizeof *stack->frames,
	                              {stack->number, stack->depth == MAX_STACK_DEPTH},
	                              .bytes = stack->frames});
}

void stack_forget_all(void)
{
	table_clear(&stacks);
}
