/*
 * Gives a signal stack to each recorded thread that has none, because the kernel cannot run a
 * handler on a stack that has overflowed. The program must not notice this stack. So the hook on
 * sigaltstack() hides it, and any signal other than an overflow is delivered again on the thread's
 * own stack.
 */
#ifndef GCLIFE_SIGNAL_STACK_H
#define GCLIFE_SIGNAL_STACK_H

#include "memory.h"
#include "runtime.h"

/*
 * Enables signal_stack_provide(). Call it only once the runtime's signal handlers have replaced the
 * program's, which must never run on the runtime's signal stack.
 */
void signal_stack_allow(void);
/*
 * Gives this thread a signal stack if it has none. The memory is kept in `room`, so that a later
 * thread can reuse it.
 */
void signal_stack_provide(struct region *room);
/* Disables this thread's signal stack, if it is the one that the runtime provided. */
void signal_stack_withdraw(void);
/* Works like sigaltstack(), but reports the runtime's signal stack as no stack at all. */
int signal_stack_exchange(const stack_t *stack, stack_t *former);

/* The remaining functions are for signal handlers, which pass the context that they received. */

/* Returns true if the handler is the outermost one on the runtime's signal stack. */
bool signal_stack_is_ours(const ucontext_t *context);
/* Arranges for the thread to have no signal stack once the handler has returned. */
void signal_stack_withdraw_on_return(ucontext_t *context);
/*
 * If the signal moved the thread onto a signal stack, whether the runtime's or the program's,
 * records which stack was interrupted.
 */
void signal_stack_note_entry(const ucontext_t *context);

struct signal_entry {
	stack_t stack;
	uintptr_t came_from; /* the lowest address in use on the interrupted stack */
};

/*
 * Returns what signal_stack_note_entry() recorded, if the thread is still on that signal stack.
 * Returns null otherwise.
 */
const struct signal_entry *signal_stack_entry(void);

#endif
