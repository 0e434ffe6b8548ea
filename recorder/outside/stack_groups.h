/* Groups the stacks of a heap's threads, and of its Crystal fibers, by their frames. */
#ifndef GCLIFE_OUTSIDE_STACK_GROUPS_H
#define GCLIFE_OUTSIDE_STACK_GROUPS_H

#include "format/overhead_wire.h"
#include "frames.h"

struct found_stacks {
	bool are_fibers;
	uint64_t count, bytes, page_bytes;
	size_t depth, start_depth;
	/* A fiber's routine if `start_depth` is 1, and then the frames, innermost first. */
	uint64_t frames[1 + WIRE_INNER_FRAMES + WIRE_OUTER_FRAMES];
};

/* Returns a new array of struct found_stacks. `frames` are the threads', from frames_find(). */
GArray *stack_groups_find(const struct heap *heap, const struct process *process,
                          const GArray *frames);

#endif
