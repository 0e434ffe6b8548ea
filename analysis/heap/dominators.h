/*
 * The dominator tree of a graph: a vertex dominates those that no root reaches without it. This is
 * Lengauer and Tarjan's algorithm with path compression, and it does not recurse.
 */
#ifndef GCLIFE_DOMINATORS_H
#define GCLIFE_DOMINATORS_H

#include <stdint.h>

/* The edges of vertex v go to targets[firsts[v]] and on, up to but not at firsts[v + 1]. */
struct digraph {
	uint32_t vertices;
	uint32_t first_root; /* the vertices from here on are the roots */
	const uint32_t *firsts, *targets;
};

/* The vertices that are reached, by rank from 1. Rank 0 stands for all the roots together. */
struct dominators {
	uint32_t count;    /* with rank 0 */
	uint32_t *vertex;  /* of each rank */
	uint32_t *nearest; /* the rank of its nearest dominator, which is lower */
};

struct dominators dominators_find(const struct digraph *graph);
void dominators_clear(struct dominators *dominators);

#endif
