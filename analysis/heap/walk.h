/*
 * Gives each object one path from a root, and counts the object in that path's last step.
 *
 * The path is a shortest one from the first kind of root that reaches the object. Among stacks it
 * starts at the first word in the order of stack_words.h. Words that are not declared as pointers
 * are followed last, so a path is suspect only if no real pointer reaches the object.
 */
#ifndef GCLIFE_WALK_H
#define GCLIFE_WALK_H

#include "steps.h"

struct walk_input {
	const struct process *process;
	const struct snapshot *snapshot;
	struct symbols *symbols;
	struct sources *sources;
	/*
	 * The type asked about, or null. If set, other untyped objects take their pointer's
	 * declared type.
	 */
	const char *type;
	bool needs_retained;
};

/*
 * Adds the graph's objects to `steps`. The graph is consumed, and can only be cleared afterwards.
 */
void walk_graph(struct steps *steps, struct heap_graph *graph, const struct walk_input *input);

#endif
