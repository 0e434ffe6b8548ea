/*
 * Gives each object one path from a root, and counts the object in that path's last step.
 *
 * The path is a shortest one from the first kind of root that reaches the object. Within a kind, it
 * starts at the root that retains most, and among stacks at the first word in the order of
 * stack_words.h. Words that are not declared as pointers, and those in a container's spare
 * capacity, are followed last. So a path is suspect only if no real pointer reaches the object.
 */
#ifndef GCLIFE_WALK_H
#define GCLIFE_WALK_H

#include "owners.h"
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
	struct owners *owners;
	bool needs_no_paths; /* only the arrivals' names and fields will be used */
};

/* The last edge of a path. Arrival 0 has no step, and stands for "not reached". */
struct arrival {
	struct step *step;
	const struct step *from; /* null for a root */
	const char *field;       /* may be null */
	struct view view;        /* by which the object's words are read */
	uint32_t state;          /* the same number for all arrivals with this step and view */
};

struct walked {
	uint32_t *arrival_of; /* a large array with an index in `arrivals` for each vertex */
	GArray *arrivals;
};

/* Adds the graph's objects to `steps`, and gives the graph's unknown root its edges. */
struct walked walk_graph(struct steps *steps, struct heap_graph *graph,
                         const struct walk_input *input);
void walked_clear(struct walked *walked);

static inline const struct arrival *walked_arrival(const struct walked *walked, uint32_t vertex)
{
	return &g_array_index(walked->arrivals, struct arrival, walked->arrival_of[vertex]);
}

#endif
