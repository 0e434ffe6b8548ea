/* The figures of one collection, which several layers fill in, write or report. */
#ifndef GCLIFE_COLLECTION_FIGURES_H
#define GCLIFE_COLLECTION_FIGURES_H

#include <stdbool.h>
#include <stdint.h>

/*
 * The values from which libgc decides when to collect and when to grow the heap.
 * docs/trace-format.md describes each field.
 */
struct collector_state {
	uint64_t allocated, freed;
	uint64_t scanned_bytes, atomic_bytes, root_bytes;
	uint64_t unmapped_bytes, free_before;
	uint64_t divisor, requested_heap, initial_heap, maximum_heap, own_maximum;
	uint64_t black_listed_bytes;
	uint32_t thread, flags; /* the flags are from enum wire_collector */
};

/* The measurements of one garbage collection. */
struct collection {
	uint64_t start, pause, duration; /* `pause` is the total time with the world stopped */
	/* The start and the length of the stop during which marking finished. */
	uint64_t last_stop, last_pause;
	uint64_t heap_size, free_bytes;
	struct collector_state state;
	bool is_partial; /* the collection kept the marks of earlier collections */
	bool is_last;    /* gclife's own collection at the end of the process */
};

#endif
