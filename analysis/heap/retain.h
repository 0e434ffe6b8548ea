/* Retained bytes: those of the objects that a step's own objects dominate, each counted once. */
#ifndef GCLIFE_RETAIN_H
#define GCLIFE_RETAIN_H

#include "steps.h"

/* Vertex v belongs to steps[groups[v]], which may be null. It frees the graph's edges and sizes. */
void retain(struct heap_graph *graph, const uint32_t *groups, struct step *const *steps);

#endif
