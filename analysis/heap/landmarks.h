/*
 * Chooses the fields that get steps of their own on the paths through a lazy language's heap.
 *
 * Paths are folded wherever a type recurs. But all of a Nix program's objects have the same few
 * types, and a value lies between any two others, so its whole heap would fold into one step. What
 * tells its objects apart is the attribute or the thunk that leads to them. Attributes also serve
 * as the keys of large tables, so only those that lead to much of the heap become landmarks.
 */
#ifndef GCLIFE_LANDMARKS_H
#define GCLIFE_LANDMARKS_H

#include "heap_graph.h"

/* Returns a new array with a flag for each of `graph->labels`, or null for any other language. */
bool *landmarks_choose(const struct heap_graph *graph, const struct snapshot *snapshot);

/* `offset` is a result of heap_graph_offset(). */
static inline bool landmarks_have(const bool *landmarks, uint64_t offset)
{
	return landmarks && offset / HEAP_WORD >= FIRST_LABEL &&
	       landmarks[offset / HEAP_WORD - FIRST_LABEL];
}

#endif
