#include "retain.h"

#include "dominators.h"
#include "large_array.h"

/* A vertex and all that it dominates. */
struct subtree {
	uint64_t bytes;
	uint32_t count, group;
};

/* Returns the subtree of each rank. */
static struct subtree *sum_subtrees(struct heap_graph *graph, const struct dominators *tree,
                                    const uint32_t *groups)
{
	struct subtree *subtrees = large_array_new(tree->count, sizeof *subtrees);
	for (uint32_t node = 0; node < graph->nodes; node++)
		if (!heap_graph_counts(graph, node))
			graph->sizes[node] = 0;
	for (uint32_t rank = 1; rank < tree->count; rank++)
		subtrees[rank] = (struct subtree){graph->sizes[tree->vertex[rank]], 1,
		                                  groups[tree->vertex[rank]]};
	g_clear_pointer(&graph->sizes, large_array_free);
	for (uint32_t rank = tree->count - 1; rank > 0; rank--) {
		subtrees[tree->nearest[rank]].bytes += subtrees[rank].bytes;
		subtrees[tree->nearest[rank]].count += subtrees[rank].count;
	}
	return subtrees;
}

/* Returns the ranks in preorder, so that each subtree is contiguous. */
static uint32_t *tree_order(const struct dominators *tree, const struct subtree *subtrees)
{
	uint32_t *order = large_array_new(tree->count, sizeof *order),
	         *next_place = large_array_new(tree->count, sizeof *next_place);
	next_place[0] = 1;
	for (uint32_t rank = 1; rank < tree->count; rank++) {
		const uint32_t place = next_place[tree->nearest[rank]];
		next_place[tree->nearest[rank]] += subtrees[rank].count;
		next_place[rank] = place + 1;
		order[place] = rank;
	}
	large_array_free(next_place);
	return order;
}

void retain(struct heap_graph *graph, const uint32_t *groups, struct step *const *steps)
{
	struct dominators tree = dominators_find(
	        &(struct digraph){graph->vertices, graph->nodes, g_steal_pointer(&graph->firsts),
	                          g_steal_pointer(&graph->targets)});
	struct subtree *subtrees = sum_subtrees(graph, &tree, groups);
	uint32_t *order = tree_order(&tree, subtrees);
	for (uint32_t place = 1; place < tree.count; place++) {
		const struct subtree *subtree = &subtrees[order[place]];
		struct step *step = steps[subtree->group];
		if (step && place >= step->covered) {
			step->retained += subtree->bytes;
			step->covered = place + subtree->count;
		}
	}
	large_array_free(order);
	large_array_free(subtrees);
	dominators_clear(&tree);
}
