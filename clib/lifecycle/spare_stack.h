/*
 * A stack for a last collection that begins on a signal stack. libgc would scan from there to the
 * bottom of the thread's own stack, across unmapped memory, and a signal stack is often too small.
 */
#ifndef GCLIFE_SPARE_STACK_H
#define GCLIFE_SPARE_STACK_H

#include <stdbool.h>

/*
 * Calls `collect` on a new stack, and has libgc scan the signal stack and the interrupted stack
 * too. That cannot be undone. Returns false, without the call, if the interrupted stack is unknown.
 * Call it only where signal_stack_entry() is not null.
 */
bool spare_stack_run(void (*collect)(void *data), void *data);

#endif
