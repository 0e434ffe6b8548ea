#include "spare_stack.h"

#include "base/libc.h"
#include "base/process.h"
#include "base/signal_stack.h"
#include "libgc/stack_bottom.h"
#include "snapshots/ranges.h"

enum { STACK_BYTES = 512 * 1024 };

struct move {
	void (*function)(void *data);
	void *data;
	struct region spare;
	const struct signal_entry *entry;
};

static THREAD_LOCAL const struct move *move; /* it lies on the signal stack, below all else there */
/* A process has one last collection. These are the parts in use of the two stacks that were left.
 */
static struct span left[2];
static GC_push_other_roots_proc next_push;

HIDDEN void call_on_stack(void *data, void (*function)(void *data), void *top);
PROCESSOR_CALL_ON_STACK(call_on_stack);

/* Off the signal stack, the kernel would put another signal's frame over the ones that are there.
 */
static void begin_on_spare(void *data)
{
	stack_t signal_stack;
	move = data;
	libc()->sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &signal_stack);
	move->function(move->data);
	libc()->sigaltstack(&signal_stack, NULL);
	move = NULL;
}

/* The spare stack stays mapped, since libgc may have been told of it. The process is ending. */
void spare_stack_call(void (*function)(void *data), void *data)
{
	static THREAD_LOCAL struct region spare;
	const struct signal_entry *entry = signal_stack_entry();
	if (!entry || process_is_sandboxed() || !process_is_own() ||
	    !region_reserve(&spare, STACK_BYTES)) {
		function(data);
		return;
	}
	__builtin_unwind_init(); /* puts the program's registers in this frame */
	call_on_stack(&(struct move){function, data, spare, entry}, begin_on_spare,
	              (char *)spare.start + spare.size);
}

bool spare_stack_is_in_use(void)
{
	return move;
}

static void push_left_stacks(void)
{
	for (size_t i = 0; i < sizeof left / sizeof *left; i++) {
		void *start = (void *)left[i].start, *end = (void *)left[i].end;
		if (!ranges_push_at_once(start, end, (const void *)push_left_stacks))
			libgc.GC_push_all_eager(start, end);
	}
	if (next_push)
		next_push();
}

bool spare_stack_tell_libgc(void)
{
	const stack_t *signal_stack = &move->entry->stack;
	left[0] = (struct span){(uintptr_t)move,
	                        (uintptr_t)signal_stack->ss_sp + signal_stack->ss_size};
	left[1] = stack_in_use_from(move->entry->came_from);
	if (!left[1].end)
		return false;
	next_push = libgc.GC_get_push_other_roots();
	libgc.GC_set_push_other_roots(push_left_stacks);
	stack_bottom_fix((uintptr_t)move->spare.start + move->spare.size);
	return true;
}
