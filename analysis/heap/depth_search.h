/* A depth-first search from all the roots, which also gathers the edges that dominators.c needs. */
#ifndef GCLIFE_DEPTH_SEARCH_H
#define GCLIFE_DEPTH_SEARCH_H

#include <stdint.h>

enum { SPARE_TARGETS = 2 };

/*
 * The edges of vertex v are targets[firsts[v]] to targets[firsts[v + 1] - 1]. Both arrays come from
 * large_array.h. `targets` must have room for SPARE_TARGETS more elements for each vertex, and its
 * whole length must be below UINT32_MAX.
 */
struct digraph {
	uint32_t vertices;
	uint32_t first_root; /* the vertices from here on are the roots */
	uint32_t *firsts, *targets;
};

/* The edges into one vertex. */
struct arrivals {
	uint32_t lowest; /* the lowest rank among their sources */
	uint32_t first;  /* index in `sources` of the first source with a higher rank */
};

/*
 * The arrays are indexed by rank: the order in which vertices were reached, from 1. Rank 0 stands
 * for all the roots together.
 */
struct depth_search {
	uint32_t count; /* with rank 0 */
	uint32_t *vertex;
	uint32_t *parent;          /* a rank */
	struct arrivals *arrivals; /* and one more for the end */
	uint32_t *sources;         /* ranks */
};

/* Frees the graph's arrays. The caller frees the result's arrays with large_array_free(). */
struct depth_search depth_search_run(const struct digraph *graph);

#endif
