/*
 * Computes each step's retained bytes: those of the objects that its objects dominate, counted
 * once.
 */
#ifndef GCLIFE_RETAIN_H
#define GCLIFE_RETAIN_H

#include "steps.h"

/* Vertex v belongs to steps[groups[v]], which may be null. Frees the graph's edges and sizes. */
void retain(struct heap_graph *graph, const uint32_t *groups, struct step *const *steps);

#endif
