/* Names the roots of a snapshot, and adds each to its graph once. */
#ifndef GCLIFE_ROOT_NAMES_H
#define GCLIFE_ROOT_NAMES_H

#include "heap_graph.h"

/* One record of the snapshot's HEAP_ROOTS part. */
struct root_record {
	uint64_t kind, where;
	uint64_t word; /* its address, on a stack; or 0 */
};

struct root_names *root_names_new(struct heap_graph *graph, const struct process *process,
                                  const struct snapshot *snapshot, struct sources *sources,
                                  struct symbols *symbols);
/* Returns the root's number, from 1. If the root is a variable, also sets the offset within it. */
uint32_t root_names_find(struct root_names *names, struct root_record record, uint64_t *offset);
/* Returns the root's number for a variable that is itself a heap object. */
uint32_t root_names_variable(struct root_names *names, const char *name);
/* Adds the unknown root, and frees the names. */
void root_names_finish(struct root_names *names);

#endif
