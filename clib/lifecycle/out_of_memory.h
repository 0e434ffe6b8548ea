/* The program's handler for a lack of memory, which libgc calls in the middle of a request. */
#ifndef GCLIFE_OUT_OF_MEMORY_H
#define GCLIFE_OUT_OF_MEMORY_H

#include "libgc/libgc.h"

/* Returns the function that libgc should call, at once, in place of that handler. */
GC_oom_func out_of_memory_wrap(GC_oom_func handler);
/* Whether the handler has just supplied this object, whose birth is then recorded already. */
bool out_of_memory_supplied(const void *object);

#endif
