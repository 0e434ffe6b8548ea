/*
 * Watches for libgc's warning about repeated allocation of very large blocks. Every warning is also
 * passed on to the program's own callback.
 */
#ifndef GCLIFE_WARNING_H
#define GCLIFE_WARNING_H

#include "shared_hook.h"

/*
 * Returns true if libgc has issued that warning in this thread since the last call, and an object
 * of this size can have caused it. A smaller one may follow a large object that was not sampled.
 */
bool warning_take_large_block(size_t size);
struct shared_hook *warning_shared_hook(void);

#endif
