#include "spare_stack.h"

#include "base/libc.h"
#include "base/signal_stack.h"
#include "features/heap/ranges.h"
#include "libgc/stack_bottom.h"

#include <ucontext.h>

enum { STACK_BYTES = 512 * 1024 };

/* A process has one last collection. */
static struct {
	void (*collect)(void *data);
	void *data;
	struct span left[2]; /* the parts in use of the signal stack and of the interrupted one */
	GC_push_other_roots_proc next_push;
	ucontext_t on_spare, on_signal_stack;
} run;

static void push_left_stacks(void)
{
	for (size_t i = 0; i < sizeof run.left / sizeof *run.left; i++) {
		void *start = (void *)run.left[i].start, *end = (void *)run.left[i].end;
		if (!ranges_push_at_once(start, end, (const void *)push_left_stacks))
			libgc.GC_push_all_eager(start, end);
	}
	if (run.next_push)
		run.next_push();
}

/* Off the signal stack, the kernel would put another signal's frame over the ones that are there.
 */
static void begin_on_spare(void)
{
	stack_t signal_stack;
	libc()->sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &signal_stack);
	run.collect(run.data);
	libc()->sigaltstack(&signal_stack, NULL);
}

/* Crystal sets the bottom again within the collection, which a registered signal stack overrules.
 */
static void tell_libgc(const struct region *spare)
{
	run.next_push = libgc.GC_get_push_other_roots();
	libgc.GC_set_push_other_roots(push_left_stacks);
	stack_bottom_set((char *)spare->start + spare->size);
	if (libgc.GC_register_altstack)
		libgc.GC_register_altstack(NULL, 0, spare->start, spare->size);
}

bool spare_stack_run(void (*collect)(void *data), void *data)
{
	const struct signal_entry *entry = signal_stack_entry();
	struct region spare = {0};
	run.left[0] = (struct span){(uintptr_t)FRAME,
	                            (uintptr_t)entry->stack.ss_sp + entry->stack.ss_size};
	if (!(run.left[1] = stack_in_use_from(entry->came_from)).end ||
	    !region_reserve(&spare, STACK_BYTES) || getcontext(&run.on_spare) != 0)
		return false;
	tell_libgc(&spare);
	run.collect = collect;
	run.data = data;
	run.on_spare.uc_stack = (stack_t){.ss_sp = spare.start, .ss_size = spare.size};
	run.on_spare.uc_link = &run.on_signal_stack;
	makecontext(&run.on_spare, begin_on_spare, 0);
	return swapcontext(&run.on_signal_stack, &run.on_spare) == 0;
}
