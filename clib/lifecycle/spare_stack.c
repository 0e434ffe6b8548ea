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

/* Null unless the thread is on the spare stack. It points below all else on the signal stack. */
static THREAD_LOCAL const struct move *move;
/*
 * The parts in use of the signal stack and of the interrupted stack. One copy is enough, since only
 * one thread runs the last collection.
 */
static struct span left[2];
static GC_push_other_roots_proc next_push;

HIDDEN void call_on_stack(void *data, void (*function)(void *data), void *top);
PROCESSOR_CALL_ON_STACK(call_on_stack);

/*
 * The signal stack is disabled while the thread is away from it. Otherwise the kernel would put the
 * frame of another signal over the frames that are still in use there.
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

/* The spare stack is never unmapped, since libgc may know of it and the process is ending. */
void spare_stack_call(void (*function)(void *data), void *data)
{
	static THREAD_LOCAL struct region spare;
	const struct signal_entry *entry = signal_stack_entry();
	if (!entry || process_is_sandboxed() || !process_is_own() ||
	    !region_reserve(&spare, STACK_BYTES)) {
		function(data);
		return;
	}
	/* Save the program's registers in this frame, where libgc will scan them. */
	__builtin_unwind_init();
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
