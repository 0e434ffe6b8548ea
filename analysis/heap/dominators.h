/*
 * The dominator tree of a graph: a vertex dominates those that no root reaches without it. The
 * semidominators come from Lengauer and Tarjan's algorithm, and the tree from those as in Semi-NCA.
 * It takes O(m log n) steps, and does not recurse.
 */
#ifndef GCLIFE_DOMINATORS_H
#define GCLIFE_DOMINATORS_H

#include "depth_search.h"

/* The vertices that are reached, by rank from 1. Rank 0 stands for all the roots together. */
struct dominators {
	uint32_t count;    /* with rank 0 */
	uint32_t *vertex;  /* of each rank */
	uint32_t *nearest; /* the rank of its nearest dominator, which is lower */
};

/* It frees the graph's arrays. */
struct dominators dominators_find(const struct digraph *graph);
void dominators_clear(struct dominators *dominators);

#endif
