/* The few innermost frames of the calling thread, which are enough to find the user's line. */
#ifndef GCLIFE_SHORT_STACK_H
#define GCLIFE_SHORT_STACK_H

#include "base/runtime.h"

enum { SHORT_STACK_DEPTH = 12 };

struct short_stack {
	/* A return address in the function of libgc's that the program called, or 0. */
	uintptr_t entry;
	size_t depth;
	uintptr_t
	        frames[SHORT_STACK_DEPTH]; /* innermost first, without libgc's and the runtime's */
};

/* Whether a trace may come to need a stack that is taken now, perhaps before the first object. */
bool short_stack_is_wanted(void);
/* Takes no lock. The stack is empty while a library is being unloaded. */
void short_stack_take(struct short_stack *stack);

#endif
