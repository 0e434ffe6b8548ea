/*
 * A stack for the end of a process whose thread is on a signal stack. Such a stack is often too
 * small for that work, and libgc would scan from there to the thread's own, across unmapped memory.
 */
#ifndef GCLIFE_SPARE_STACK_H
#define GCLIFE_SPARE_STACK_H

#include <stdbool.h>

/* Calls the function: on a new stack if this thread is on a signal stack, and otherwise directly.
 */
void spare_stack_call(void (*function)(void *data), void *data);
bool spare_stack_is_in_use(void);
/*
 * Has libgc scan the spare stack, the signal stack and the interrupted stack of this thread. That
 * cannot be undone. False if the extent of the interrupted stack is unknown.
 */
bool spare_stack_tell_libgc(void);

#endif
