/* Tells a signal handler where its signal came from and which code it interrupted. */
#ifndef GCLIFE_INTERRUPTION_H
#define GCLIFE_INTERRUPTION_H

#include "stacks/unwinder.h"

#include <signal.h>

/*
 * Looks up the symbols that the other functions need. Call it once libgc is bound, and not from a
 * signal handler.
 */
void interruption_prepare(void);
/* Returns true if the signal interrupted libgc, even in a function that has no hook. */
bool signal_interrupted_libgc(const struct stack_capture *stack);
/* Returns true if the signal interrupted the runtime or its LTTng module. */
bool signal_interrupted_runtime(const struct stack_capture *stack);
/* Returns true if abort() sent the signal, and so will end the process when the handler returns. */
bool signal_interrupted_abort(void);
/* Returns true if one of the thread's own instructions raised the signal. */
bool signal_is_fault(const siginfo_t *info);
/* Returns true if the signal looks like a stack overflow: a fault near the stack pointer. */
bool signal_is_overflow(const siginfo_t *info, const ucontext_t *context);
/*
 * A signal that arrives on the runtime's signal stack would have used the thread's own stack
 * without gclife. For such a signal, this function sends it again, withdraws the runtime's stack
 * and returns true. The handler must then return, and the signal arrives on the right stack.
 */
bool signal_moves_to_own_stack(const siginfo_t *info, ucontext_t *context);
/* Blocks a signal and makes it pending for this thread with the same details. False on failure. */
bool signal_send_again(const siginfo_t *info);

#endif
