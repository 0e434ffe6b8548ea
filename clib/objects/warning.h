/* libgc's warning of a very large block, which goes on to the program's own hook. */
#ifndef GCLIFE_WARNING_H
#define GCLIFE_WARNING_H

#include "shared_hook.h"

/* Whether libgc has given this thread that warning since the last call. */
bool warning_take_large_block(void);
struct shared_hook *warning_shared_hook(void);

#endif
