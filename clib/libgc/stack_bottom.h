/* Where libgc takes the stack of this thread to end. Hold no lock. */
#ifndef GCLIFE_STACK_BOTTOM_H
#define GCLIFE_STACK_BOTTOM_H

#include "libgc.h"

/* 0 on a signal stack or a fibre's, from which libgc would scan across the gap to the thread's. */
uintptr_t stack_bottom(void);
void stack_bottom_set(void *bottom);
/* The bottom of the stack that the process began with, if we are on that one; or else null. */
void *stack_bottom_of_main(void);

#endif
