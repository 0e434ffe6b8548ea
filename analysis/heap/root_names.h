/* Names the roots of a snapshot, and adds each to its graph once. */
#ifndef GCLIFE_ROOT_NAMES_H
#define GCLIFE_ROOT_NAMES_H

#include "heap_graph.h"

/* As HEAP_ROOTS has it. */
struct root_record {
	uint64_t kind, where;
	uint64_t word; /* its address, on a stack; or 0 */
};

struct root_names *root_names_new(struct heap_graph *graph, const struct process *process,
                                  const struct snapshot *snapshot, struct sources *sources,
                                  struct symbols *symbols);
/* The root's number, from 1. Within a variable, it sets the offset too. */
uint32_t root_names_find(struct root_names *names, struct root_record record, uint64_t *offset);
/* The same for a variable that is an object itself. */
uint32_t root_names_variable(struct root_names *names, const char *name);
/* Adds the unknown root, and frees the names. */
void root_names_finish(struct root_names *names);

#endif
