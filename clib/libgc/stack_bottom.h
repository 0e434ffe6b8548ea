/*
 * Finds and changes the part of this thread's stack that libgc scans. Call the first seven
 * functions with no lock held.
 */
#ifndef GCLIFE_STACK_BOTTOM_H
#define GCLIFE_STACK_BOTTOM_H

#include "libgc.h"

/*
 * Returns the bottom that libgc knows for this thread. Returns 0 on a signal stack or a fiber's
 * stack, from which libgc would scan across unmapped memory to reach that bottom.
 */
uintptr_t stack_bottom(void);
/* Returns the stack from `top` to its bottom, or an empty span if the bottom cannot be found. */
struct span stack_in_use_from(uintptr_t top);
/* Whether the program's language has sets_stack_bottoms(); see inspect/languages/language.h. */
bool stack_is_told_in_collections(void);
/* The same, but it stays true while gclife has replaced the program's callback. It takes no lock.
 */
bool stack_was_ever_told_in_collections(void);
/* Finds out whether the program is of such a language, and if so sets stack_sound_code. */
void stack_look_for_fibers(void);
void stack_bottom_set(void *bottom);
/* Like stack_bottom_set(), but the bottom stays whatever the program tells libgc later. */
void stack_bottom_fix(uintptr_t bottom);
/* Returns the bottom of the process's first stack, or null if the caller is not on that stack. */
void *stack_bottom_of_main(void);

/*
 * The code of a program for which stack_is_told_in_collections() holds. Its compiler writes exact
 * tables for unwinding, and each fiber's outermost frame ends within the stack, in a null return
 * address. So a step by the tables from a true frame of this code never leaves the stack.
 */
extern HIDDEN struct sound_code {
	_Atomic uintptr_t start, size; /* set once, in this order */
} stack_sound_code;

static inline bool stack_is_sound_code(uintptr_t address)
{
	const uintptr_t size = stack_sound_code.size;
	return address - stack_sound_code.start < size;
}

/*
 * Leaves the frames below an address out of this thread's collections, until it is called with
 * null. libgc scans its own frames too, and they hold addresses of blocks, each of which would keep
 * the block's first object alive. The program's registers must have been saved above the address,
 * and none of the program's code may run below it.
 */
void stack_skip_frames_below(const void *address);
/* Returns where a range that libgc pushes should start, so that it leaves those frames out. */
void *stack_without_own_frames(void *start, void *end);
/* Whether an address lies in the few frames around the caller's. */
bool stack_is_innermost(const void *address);

#endif
