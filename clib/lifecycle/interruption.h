/* What a signal handler can tell of the code that it interrupted. */
#ifndef GCLIFE_INTERRUPTION_H
#define GCLIFE_INTERRUPTION_H

#include "stacks/unwinder.h"

#include <signal.h>

/* Looks up what the rest need, once libgc is bound. Not in a handler. */
void interruption_prepare(void);
/* Whether libgc was at work, perhaps in a function that we do not hook. */
bool signal_interrupted_libgc(const struct stack_capture *stack);
/* The same for a hook on libgc. */
bool signal_interrupted_runtime(const struct stack_capture *stack);
/* Whether abort() sent it, and so will end the process when the handler returns. */
bool signal_interrupted_abort(void);
/* Whether the thread's own instruction raised it, so that it comes again if the handler returns. */
bool signal_is_fault(const siginfo_t *info);
/* Whether it is a fault that a stack overflow would give, by an address near the stack pointer. */
bool signal_is_overflow(const siginfo_t *info, const ucontext_t *context);
/*
 * A handler that runs on our signal stack would have run on the thread's own. If so, this takes our
 * stack away and gives true: the signal comes again, in the right place, when the handler returns.
 */
bool signal_moves_to_own_stack(const siginfo_t *info, ucontext_t *context);
/* Blocks a signal and makes it pending for this thread, with these very details. */
bool signal_send_again(const siginfo_t *info);

#endif
