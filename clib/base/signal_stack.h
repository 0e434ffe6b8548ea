/*
 * A signal stack for each recorded thread that has none, since the kernel cannot run a handler on a
 * stack that has overflowed. The program must not notice it: the hook on sigaltstack() hides it,
 * and a signal other than an overflow is delivered again on the thread's own stack.
 */
#ifndef GCLIFE_SIGNAL_STACK_H
#define GCLIFE_SIGNAL_STACK_H

#include "memory.h"
#include "runtime.h"

/* From now on threads get one. Until our handlers stand in for the program's, they must not. */
void signal_stack_allow(void);
/* Gives this thread one, in memory that is kept in `room` and serves the next thread too. */
void signal_stack_provide(struct region *room);
void signal_stack_withdraw(void);
/* As sigaltstack(), with the answers that the program would have had without ours. */
int signal_stack_exchange(const stack_t *stack, stack_t *former);

/* The rest are for a signal handler, with its context. */

/* Whether the handler runs on our signal stack, as the outermost one there. */
bool signal_stack_is_ours(const ucontext_t *context);
/* The thread has no signal stack once the handler has returned. */
void signal_stack_withdraw_on_return(ucontext_t *context);
/* If the handler has moved to a signal stack, ours or not, remembers where it came from. */
void signal_stack_note_entry(const ucontext_t *context);

struct signal_entry {
	stack_t stack;
	uintptr_t came_from; /* the lowest address in use on the interrupted stack */
};

/* Null unless this thread is on a signal stack, to which signal_stack_note_entry() saw it move. */
const struct signal_entry *signal_stack_entry(void);

#endif
