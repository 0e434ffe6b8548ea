/*
 * Gives each object one path, and books it under that path's last step.
 *
 * The path is a shortest one from the first kind of root that reaches the object, and among stacks
 * from the first word in the order of stack_words.h. A word that is no pointer in the source is
 * followed only after all that are, so a suspect path is one that the program has no better reason
 * for.
 */
#ifndef GCLIFE_WALK_H
#define GCLIFE_WALK_H

#include "steps.h"

struct walk_input {
	const struct process *process;
	const struct snapshot *snapshot;
	struct symbols *symbols;
	struct sources *sources;
	/* If one is asked about, other objects without a type go by that of the pointer to them. */
	const char *type;
	bool needs_retained;
};

/* Adds to the steps. It uses the graph up: clear that afterwards. */
void walk_graph(struct steps *steps, struct heap_graph *graph, const struct walk_input *input);

#endif
