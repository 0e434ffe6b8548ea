/*
 * The edges that lie in a container's spare capacity. common/inspect/spare_capacity.h says how a
 * snapshot's writer finds them.
 */
#ifndef GCLIFE_SPARE_H
#define GCLIFE_SPARE_H

#include "heap_graph.h"

/* Sets `graph->containers`, if the snapshot has such edges. The graph must have been read. */
void spare_read(struct heap_graph *graph, const struct snapshot *snapshot, struct symbols *symbols);

/* Returns a name such as `std::vector`. */
const char *spare_container_name(enum heap_container container);
/* Returns sentences that say why the objects are still there, and how to let them go. */
const char *spare_explanation(enum heap_container container);

#endif
