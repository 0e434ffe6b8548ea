/*
 * What libgc keeps for good though nothing reaches it. It runs an ordered finalizer only once no
 * other such object leads to its own, so never if that object leads to itself. Needs libgc's lock.
 */
#ifndef GCLIFE_FINALIZER_CYCLES_H
#define GCLIFE_FINALIZER_CYCLES_H

#include "base/memory.h"
#include "base/runtime.h"

/* The first of a cycle's has the finalizer, and says which word closes the cycle. */
struct pinned {
	void *object;
	void *holder;  /* null but in the first */
	size_t offset; /* in the holder, as the program sees it */
};

struct finalizer_cycles {
	struct region pinned;
	size_t count;
	uint32_t doubts; /* WIRE_END_CYCLES_*: why there may be others, or one of these may be none
	                  */
};

/* When marking has ended: marks the objects on such cycles, and all that they lead to. */
void finalizer_cycles_mark(struct finalizer_cycles *cycles);
void finalizer_cycles_unmark(const struct finalizer_cycles *cycles);
/* They replace any that were written before. Needs the records lock too. */
void finalizer_cycles_write(const struct finalizer_cycles *cycles);
void finalizer_cycles_clear(struct finalizer_cycles *cycles);

#endif
