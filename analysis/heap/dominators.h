/*
 * Computes the dominator tree of a graph. Vertex a dominates b if every path from a root to b
 * passes through a. The semidominators come from Lengauer and Tarjan's algorithm, and the tree is
 * built from them as in Semi-NCA. This takes O(m log n) steps, and does not recurse.
 */
#ifndef GCLIFE_DOMINATORS_H
#define GCLIFE_DOMINATORS_H

#include "depth_search.h"

/* The arrays are indexed by rank, as in depth_search.h. */
struct dominators {
	uint32_t count;    /* with rank 0 */
	uint32_t *vertex;  /* of each rank */
	uint32_t *nearest; /* the rank of its nearest dominator, which is lower */
};

/* Frees the graph's arrays. */
struct dominators dominators_find(const struct digraph *graph);
void dominators_clear(struct dominators *dominators);

#endif
