/* Divides the stacks of another process's threads into frames, with libdw's unwinder. */
#ifndef GCLIFE_OUTSIDE_FRAMES_H
#define GCLIFE_OUTSIDE_FRAMES_H

#include "heap.h"

struct stack_frame {
	struct range range;
	uint64_t return_address; /* in the function that owns the frame */
	uint32_t thread;
	uint64_t registers[MOST_DWARF_REGISTERS]; /* only those that a call preserves are right */
};

/*
 * Returns a new array of the frames, without those of the C library, libgc and gclife. `process`
 * has the modules, with paths that we can read.
 */
GArray *frames_find(const struct heap *heap, const struct process *process);

/* One unwinding serves any number of fibers. */
struct unwinding *frames_begin(const struct heap *heap, const struct process *process);
/* Like frames_find(), for the suspended Crystal fiber whose saved stack pointer is `top`. */
GArray *frames_of_fiber(struct unwinding *unwinding, uintptr_t top);
void frames_end(struct unwinding *unwinding);

#endif
