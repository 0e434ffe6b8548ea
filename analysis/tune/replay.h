/*
 * A recording, played again through libgc's rules for collecting and growing the heap.
 *
 * When the heap is full, libgc collects if enough has been allocated since the last collection, and
 * otherwise grows. "Enough" follows from the bytes in use, the roots and the divisor. The recording
 * has those at each of its collections, against the bytes allocated until then; between them they
 * are taken to change evenly.
 */
#ifndef GCLIFE_REPLAY_H
#define GCLIFE_REPLAY_H

#include "model/model.h"

/* 0 is for one that is not set. */
struct gc_settings {
	uint64_t initial_heap, divisor, maximum_heap;
};

struct gc_outcome {
	uint64_t collections, gc_ns, peak_heap;
	bool runs_out; /* of memory, at the maximum */
	/* The maximum is below the observed heap. Between two collections, all of that may have
	 * been live. */
	bool may_run_out;
};

struct replay {
	const struct process *process;
	GArray *points;
	struct gc_settings observed_settings;
	struct gc_outcome observed;
	uint64_t most_live; /* the bytes in use after any collection, the last included */
	uint64_t own_heap;  /* what the program asks for itself */
	unsigned natural, asked, forced; /* collections, by what caused them */
	uint32_t flags;                  /* enum wire_collector, of them all */
	bool is_whole; /* every collection has its state, and the run has its end */
};

struct replay replay_new(const struct process *process);
void replay_clear(struct replay *replay);
/* Those that are not set are as observed. Only the observed run had gclife's own collections. */
struct gc_outcome replay_run(const struct replay *replay, struct gc_settings settings,
                             bool is_as_observed);

#endif
