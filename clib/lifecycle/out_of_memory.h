/* Wraps the program's out-of-memory handler, which libgc calls in the middle of an allocation. */
#ifndef GCLIFE_OUT_OF_MEMORY_H
#define GCLIFE_OUT_OF_MEMORY_H

#include "libgc/libgc.h"

/* Returns a function to call in place of `handler`. This thread must call it straight away. */
GC_oom_func out_of_memory_wrap(GC_oom_func handler);
/* Returns true if the handler has just supplied this object, whose birth is already recorded. */
bool out_of_memory_supplied(const void *object);

#endif
