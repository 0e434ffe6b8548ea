/*
 * Finds finalizer cycles, which libgc keeps forever although they are unreachable.
 *
 * libgc runs an object's ordered finalizer only when no object with such a finalizer leads to that
 * object. If the object leads back to itself, that never happens, and the object and everything
 * that it leads to stay in the heap. Every function needs libgc's lock.
 */
#ifndef GCLIFE_FINALIZER_CYCLES_H
#define GCLIFE_FINALIZER_CYCLES_H

#include "base/memory.h"
#include "base/runtime.h"

/*
 * An object that a cycle keeps. The first entry of each cycle is the object with the finalizer, and
 * also identifies the pointer to that object which closes the cycle.
 */
struct pinned {
	void *object;
	void *holder;  /* the object that has that pointer; null except in a cycle's first entry */
	size_t offset; /* of the pointer in `holder`, not counting a debug header */
};

struct finalizer_cycles {
	struct region pinned;
	size_t count;
	uint32_t doubts; /* WIRE_END_CYCLES_*: why the list may be incomplete or wrong */
};

/*
 * Finds the cycles, and marks their objects and everything that those lead to. Call this when
 * marking has ended. finalizer_cycles_unmark() clears those marks again.
 */
void finalizer_cycles_mark(struct finalizer_cycles *cycles);
void finalizer_cycles_unmark(const struct finalizer_cycles *cycles);
/* Writes the cycles, which replace any that were written before. Also needs the records lock. */
void finalizer_cycles_write(const struct finalizer_cycles *cycles);
void finalizer_cycles_clear(struct finalizer_cycles *cycles);

#endif
