#include "short_stack.h"

#include "base/process.h"
#include "base/settings.h"
#include "libgc/libgc.h"
#include "objects/tracking.h"
#include "stacks/unwinder.h"

bool short_stack_is_wanted(void)
{
	return libgc_is_usable() && (settings.has_recorder || tracking_kinds());
}

/* Returns whether the walk should go on. */
static bool add_frame(struct short_stack *stack, uintptr_t address)
{
	if (!stack->depth && libgc_contains((const void *)address))
		stack->entry = address;
	else if (stack->depth || !runtime_contains((const void *)address))
		stack->frames[stack->depth++] = address;
	return stack->depth < SHORT_STACK_DEPTH;
}

static bool add_visited(const struct visited_frame *frame, void *stack)
{
	return add_frame(stack, frame->address);
}

/* Returns false if a frame has no cached rule. */
static bool walk_by_rules(struct short_stack *stack, struct return_frame frame)
{
	unsigned rule;
	while (unwind_find_rule(frame.address, &rule)) {
		if (rule >> SAVE_BITS == NO_FRAME || !add_frame(stack, frame.address) ||
		    unwind_rule_ends(rule))
			return true;
		if (!unwind_step(&frame, rule))
			break;
	}
	return false;
}

__attribute__((noinline)) void short_stack_take(struct short_stack *stack)
{
	*stack = (struct short_stack){0};
	if (PEEK(wiped_on_fork.unloads) || walk_by_rules(stack, unwind_first_frame(FRAME)))
		return;
	*stack = (struct short_stack){0};
	unwind_visit(add_visited, stack);
}
