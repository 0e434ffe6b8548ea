#include "stack.h"

#include "libgc.h"
#include "module.h"

#include <gnu/libc-version.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

enum { START_CODE_BYTES = 128 };

static struct table stacks;
static uint32_t stack_count;

bool stack_main_returned(void)
{
	struct stack_capture capture;
	unwind_stack(&capture);
	const struct span libc = module_span(gnu_get_libc_version());
	const struct span loader = module_span((const void *)_r_debug.r_brk);
	/* The innermost frame is the provider's destructor, and the outermost is _start. */
	uint32_t i = 1;
	while (i < capture.depth && (span_contains(libc, (const void *)capture.frames[i]) ||
	                             span_contains(loader, (const void *)capture.frames[i])))
		i++;
	return gettid() == getpid() && i + 1 == capture.depth &&
	       capture.frames[i] - getauxval(AT_ENTRY) < START_CODE_BYTES;
}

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
	struct stack *stack =
	        memory_keep(sizeof *stack + size + capture->depth * sizeof *capture->slots);
	if (!stack)
		return NULL;
	*stack =
	        (struct stack){.node.hash = hash, .number = ++stack_count, .depth = capture->depth};
	memcpy(stack->frames, capture->frames, size);
	if (capture->rigid)
		stack->slots = memcpy(stack->frames + stack->depth, capture->slots,
		                      stack->depth * sizeof *capture->slots);
	return table_add(&stacks, &stack->node) ? stack : NULL;
}

void stack_forget_all(void)
{
	table_clear(&stacks);
	unwind_forget_all();
}
