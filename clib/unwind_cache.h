/*
 * Walks the stack without frame pointers, at a few nanoseconds a frame.
 *
 * The compiler's unwinder reads the call frame information, which takes a thousand times longer.
 * But at any one return address a frame nearly always has the same size, so we let it walk each
 * frame once and remember that. A stack with a frame of another sort is left to it every time.
 */
#ifndef GCLIFE_UNWIND_CACHE_H
#define GCLIFE_UNWIND_CACHE_H

#include "runtime.h"

/* Once, before threads use it. Without it every walk is the slow one. */
void unwind_start(void);
/* Stores the return addresses from the first outside gclife and libgc on, and gives their number.
 */
uint32_t unwind_stack(uintptr_t *frames, uint32_t most);
void unwind_forget_all(void);

#endif
