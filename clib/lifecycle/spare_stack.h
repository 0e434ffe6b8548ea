/*
 * A spare stack on which to end a process whose thread is on a signal stack. A signal stack is
 * often too small for that work, and libgc would scan from it to the bottom of the thread's own
 * stack, across unmapped memory.
 */
#ifndef GCLIFE_SPARE_STACK_H
#define GCLIFE_SPARE_STACK_H

#include <stdbool.h>

/* Calls the function on the spare stack if this thread is on a signal stack, or else directly. */
void spare_stack_call(void (*function)(void *data), void *data);
bool spare_stack_is_in_use(void);
/*
 * Makes libgc scan the spare stack, the signal stack and the interrupted stack of this thread. This
 * cannot be undone. Returns false if the extent of the interrupted stack is unknown.
 */
bool spare_stack_tell_libgc(void);

#endif
