#include "signal_stack.h"

#include "libc.h"
#include "process.h"

#include <limits.h>

enum { STACK_BYTES = 64 * 1024 };
/* Without this flag, the kernel does not let a handler remove its signal stack as it returns. */
#define SS_AUTODISARM INT_MIN

static _Atomic bool is_allowed;
static THREAD_LOCAL void *provided;
static THREAD_LOCAL struct signal_entry entry;

void signal_stack_allow(void)
{
	is_allowed = true;
}

void signal_stack_provide(struct region *room)
{
	stack_t present;
	if (is_allowed && !process_is_sandboxed() && libc()->sigaltstack(NULL, &present) == 0 &&
	    present.ss_flags & SS_DISABLE && region_reserve(room, STACK_BYTES) &&
	    libc()->sigaltstack(&(stack_t){room->start, SS_AUTODISARM, room->size}, NULL) == 0)
		provided = room->start;
}

void signal_stack_withdraw(void)
{
	stack_t present;
	if (provided && !process_is_sandboxed() && libc()->sigaltstack(NULL, &present) == 0 &&
	    present.ss_sp == provided)
		libc()->sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

int signal_stack_exchange(const stack_t *stack, stack_t *former)
{
	const int result = libc()->sigaltstack(stack, former);
	if (result == 0 && former && provided && former->ss_sp == provided)
		*former = (stack_t){.ss_flags = SS_DISABLE};
	return result;
}

static bool is_on(const stack_t *stack, uintptr_t address)
{
	return address - (uintptr_t)stack->ss_sp < stack->ss_size;
}

/*
 * Returns true if the signal moved the thread from another stack onto its signal stack. The kernel
 * puts the context on the stack that the handler runs on.
 */
static bool has_moved(const ucontext_t *context)
{
	return context && is_on(&context->uc_stack, (uintptr_t)context) &&
	       !is_on(&context->uc_stack, processor_stack_in_use(context));
}

bool signal_stack_is_ours(const ucontext_t *context)
{
	return has_moved(context) && context->uc_stack.ss_sp == provided;
}

/* When a handler returns, the kernel restores the signal stack setting from the context. */
void signal_stack_withdraw_on_return(ucontext_t *context)
{
	context->uc_stack = (stack_t){.ss_flags = SS_DISABLE};
}

void signal_stack_note_entry(const ucontext_t *context)
{
	if (has_moved(context))
		entry = (struct signal_entry){context->uc_stack, processor_stack_in_use(context)};
}

const struct signal_entry *signal_stack_entry(void)
{
	return is_on(&entry.stack, (uintptr_t)FRAME) ? &entry : NULL;
}
