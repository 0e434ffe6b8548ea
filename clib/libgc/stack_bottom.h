/* Which part of this thread's stack libgc scans. For the first six, hold no lock. */
#ifndef GCLIFE_STACK_BOTTOM_H
#define GCLIFE_STACK_BOTTOM_H

#include "libgc.h"

/* 0 on a signal stack or a fibre's, from which libgc would scan across the gap to the thread's. */
uintptr_t stack_bottom(void);
/* The stack from this address to its bottom. Empty if that cannot be told.
 */
struct span stack_in_use_from(uintptr_t top);
/*
 * Whether the program tells libgc the bottom of each running fibre's stack within a collection, and
 * keeps fibres from switching by a lock that its start callback takes. Crystal does.
 */
bool stack_is_told_in_collections(void);
void stack_bottom_set(void *bottom);
/* The same for good, whatever the program tells libgc later. */
void stack_bottom_fix(uintptr_t bottom);
/* The bottom of the stack that the process began with, if we are on that one; or else null. */
void *stack_bottom_of_main(void);

/*
 * libgc scans its own frames too, and they hold addresses of blocks, each of which is also that of
 * the block's first object. These leave them out of this thread's collections, until null is given.
 * The program's registers must lie above the address, and none of its code may run below it.
 */
void stack_skip_frames_below(const void *address);
/* Where a range that libgc pushes should start. */
void *stack_without_own_frames(void *start, void *end);
/* Whether an address lies in the few frames around the caller's. */
bool stack_is_innermost(const void *address);

#endif
