/*
 * Replays a recording through libgc's rules for collecting and for growing the heap.
 *
 * When the heap is full, libgc collects if enough has been allocated since the last collection, and
 * otherwise grows the heap. "Enough" depends on the bytes in use, the roots and the divisor. The
 * recording has those figures at each collection, and the replay interpolates them linearly by
 * bytes allocated.
 */
#ifndef GCLIFE_REPLAY_H
#define GCLIFE_REPLAY_H

#include "model/model.h"

/* A setting that is not given is 0. */
struct gc_settings {
	uint64_t initial_heap, divisor, maximum_heap;
};

struct gc_outcome {
	uint64_t collections, gc_ns, peak_heap;
	bool runs_out; /* of memory, at the maximum */
	/*
	 * The maximum is below the observed heap, all of which may have been live between
	 * collections.
	 */
	bool may_run_out;
};

struct replay {
	const struct process *process;
	GArray *points;
	struct gc_settings observed_settings;
	struct gc_outcome observed;
	uint64_t most_live; /* the most bytes in use after any collection, gclife's last included */
	uint64_t own_heap;  /* the heap size that the program itself asks for */
	unsigned natural, asked, forced; /* collections, by what caused them */
	uint32_t flags;                  /* enum wire_collector, of them all */
	bool is_whole; /* every collection has its state, and the run has its end */
};

struct replay replay_new(const struct process *process);
void replay_clear(struct replay *replay);
/*
 * Settings that are 0 keep their observed values. `is_as_observed` also replays the collections
 * that gclife forced, which a run without gclife would not have.
 */
struct gc_outcome replay_run(const struct replay *replay, struct gc_settings settings,
                             bool is_as_observed);

#endif
