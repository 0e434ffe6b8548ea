/*
 * Watches for libgc's warning about repeated allocation of very large blocks. Every warning is also
 * passed on to the program's own callback.
 */
#ifndef GCLIFE_WARNING_H
#define GCLIFE_WARNING_H

#include "shared_hook.h"

/* Returns true if libgc has issued that warning in this thread since the last call. */
bool warning_take_large_block(void);
struct shared_hook *warning_shared_hook(void);

#endif
