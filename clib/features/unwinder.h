/*
 * Walks the stack without frame pointers, at a few nanoseconds a frame.
 *
 * The compiler's unwinder reads the call frame information, which takes a thousand times longer.
 * But at any one return address a frame nearly always has the same size, so we let it walk each
 * frame once and remember that. A stack with a frame of another sort is left to it every time.
 */
#ifndef GCLIFE_UNWINDER_H
#define GCLIFE_UNWINDER_H

#include "objects/stack.h"

/* Once, before threads use it. Without it every walk is the slow one. */
void unwind_start(void);
/* From the first frame outside gclife and libgc on. */
void unwind_stack(struct stack_capture *capture);
/*
 * The same from the frame address of a caller in the runtime. That spares the frames below it, any
 * of which may lose track of the frame pointer and so force the slow way.
 */
void unwind_stack_from(struct stack_capture *capture, const uintptr_t *own);
void unwind_forget_all(void);

#endif
