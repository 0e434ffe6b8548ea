/* The debug breakpoint. */
#ifndef GCLIFE_DEBUGGER_H
#define GCLIFE_DEBUGGER_H

#include "call_state.h"

/* Calls the program's handler, or waits for a debugger, for the user, or until it is cleared. */
void debugger_stop(struct call_state *thread, const struct function *function,
                   const struct gclife_call *call);
/* Lets one thread go on, or with 0 all, and says how many did. Needs the records lock. */
long debugger_continue(uint32_t id);

#endif
