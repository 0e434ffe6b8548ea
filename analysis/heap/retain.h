/*
 * Computes each step's retained bytes: those of the objects that its objects dominate, counted
 * once.
 */
#ifndef GCLIFE_RETAIN_H
#define GCLIFE_RETAIN_H

#include "dominators.h"
#include "walk.h"

void retain(const struct heap_graph *graph, const struct dominators *tree,
            const struct walked *walked);

#endif
