/* A search in depth from all the roots, with what dominators.c needs of the edges that it passes.
 */
#ifndef GCLIFE_DEPTH_SEARCH_H
#define GCLIFE_DEPTH_SEARCH_H

#include <stdint.h>

enum { SPARE_TARGETS = 2 };

/*
 * The edges of vertex v go to targets[firsts[v]] and on, up to but not at firsts[v + 1]. Both are
 * from large_array.h. `targets` has room for SPARE_TARGETS more to each vertex, and with those it
 * has fewer than UINT32_MAX.
 */
struct digraph {
	uint32_t vertices;
	uint32_t first_root; /* the vertices from here on are the roots */
	uint32_t *firsts, *targets;
};

/* The edges into one vertex. */
struct arrivals {
	uint32_t lowest; /* the lowest rank that one comes from */
	uint32_t first;  /* those from a higher rank are in `sources`, from here to the next's */
};

/* The vertices that are reached, by rank from 1. Rank 0 stands for all the roots together. */
struct depth_search {
	uint32_t count; /* with rank 0 */
	uint32_t *vertex;
	uint32_t *parent;          /* a rank */
	struct arrivals *arrivals; /* and one more for the end */
	uint32_t *sources;         /* ranks */
};

/* It frees the graph's arrays. Free the result's with large_array_free(). */
struct depth_search depth_search_run(const struct digraph *graph);

#endif
