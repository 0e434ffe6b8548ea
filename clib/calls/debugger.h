/* The debug breakpoint, which stops a thread at the entry of a function. */
#ifndef GCLIFE_DEBUGGER_H
#define GCLIFE_DEBUGGER_H

#include "call_state.h"

/*
 * Calls the program's debug handler if there is one. Otherwise it waits until a debugger attaches,
 * the user lets the thread continue, or the breakpoint is cleared.
 */
void debugger_stop(struct call_state *thread, const struct function *function,
                   const struct gclife_call *call);
/*
 * Lets one stopped thread continue, or all if `id` is 0, and returns how many did. It needs the
 * records lock.
 */
long debugger_continue(uint32_t id);

#endif
