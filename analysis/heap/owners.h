/*
 * Finds the owners of each object in a snapshot: the roots that reach it, less those that another
 * of them outlasts. An object with one owner is retained by that root, and any other object is
 * shared.
 *
 * A snapshot catches threads while they work on the program's data, so their stacks point into
 * structures that belong to others. If such words counted, a variable's retained bytes would depend
 * on the instant of the snapshot. So these classes of roots each outlast the later ones:
 *
 * 1. Variables, uncollectable objects and registered roots.
 * 2. The frames of the user's functions, and the stacks of fibers.
 * 3. Other frames, such as libgc's, whose words are often stale copies.
 * 4. Each further kind of root, in the order of enum root_kind.
 *
 * Within a class, a frame also outlasts the frames that it called.
 */
#ifndef GCLIFE_OWNERS_H
#define GCLIFE_OWNERS_H

#include "heap_graph.h"
#include "pair_counts.h"
#include "root_sets.h"

enum { ROOT_CLASSES = 1 + 2 * (ROOT_KINDS - ROOT_STACK) };

struct owners {
	GArray *roots; /* a reference to the graph's */
	struct root_sets *sets;
	/*
	 * The set of roots that reach each vertex. It has the unknown root for an object that no
	 * root reaches. Its user may free this large array before the rest.
	 */
	uint32_t *reached_by;
	struct pair_counts
	        *counts;    /* of the objects, by that set and by the number of their site */
	uint64_t *retained; /* the bytes of each root */
	bool is_unlisted;   /* the owners of some objects are ROOTS_UNLISTED */

	uint32_t classes[ROOT_CLASSES]; /* the set of each class */
	GArray *owners_by_set;          /* a cache for owners_among() */
};

struct owners *owners_new(const struct heap_graph *graph);
void owners_free(struct owners *owners);

/* Returns the members of a set that no other member outlasts. */
uint32_t owners_among(struct owners *owners, uint32_t set);
/*
 * Returns a new array of uint32_t, with the roots in a set that are not among its owners. It leaves
 * out libgc's stale words, and the frames that another root in the set called. If `with_owners` is
 * set, the owners come first.
 */
GArray *owners_passers_by(struct owners *owners, uint32_t set, bool with_owners);
/* Returns whether two vertices have an owner in common. */
static inline bool owners_edge_retains(struct owners *owners, uint32_t source, uint32_t target)
{
	const uint32_t from = owners->reached_by[source], to = owners->reached_by[target];
	return from == to || root_sets_intersection(owners->sets, owners_among(owners, from),
	                                            owners_among(owners, to));
}

/*
 * Removes each edge whose two ends have no owner in common. In the graph that is left, a root
 * dominates exactly the objects that it retains. This ignores `graph->words`.
 */
void owners_cut_passing_edges(struct owners *owners, struct heap_graph *graph);

#endif
