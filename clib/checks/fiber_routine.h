/*
 * Finds the block that a suspended Crystal fiber runs. In an optimised program that block may have
 * left the stack by a tail call, but the fiber's object still has its address.
 */
#ifndef GCLIFE_FIBER_ROUTINE_H
#define GCLIFE_FIBER_ROUTINE_H

#include "base/span.h"

/* Returns 0 if it is not found. Needs libgc's lock, with the world stopped. */
uintptr_t fiber_routine(struct span stack);

#endif
