/* Clears stale addresses from the stack, where libgc would take them for roots. */
#ifndef GCLIFE_WIPE_H
#define GCLIFE_WIPE_H

#include <stddef.h>

/* Zeroes this much of the stack below the caller's frame. */
void wipe_stack(size_t bytes);

#endif
