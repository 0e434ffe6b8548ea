/* Finds the set of roots that reach each vertex of a graph, in time that is linear in its size. */
#ifndef GCLIFE_REACH_H
#define GCLIFE_REACH_H

#include "heap_graph.h"
#include "root_sets.h"

/* Returns a new large array with the set of each vertex, which is ROOTS_NONE if no root reaches it.
 */
uint32_t *reach_find(const struct heap_graph *graph, struct root_sets *sets);

#endif
