#include "retain.h"

#include "large_array.h"

/* A vertex and all that it dominates. */
struct subtree {
	uint64_t bytes;
	uint32_t count, arrival;
};

/* Returns the subtree of each rank. */
static struct subtree *sum_subtrees(const struct heap_graph *graph, const struct dominators *tree,
                                    const struct walked *walked)
{
	struct subtree *subtrees = large_array_new(tree->count, sizeof *subtrees);
	for (uint32_t rank = 1; rank < tree->count; rank++) {
		const uint32_t vertex = tree->vertex[rank];
		subtrees[rank] = (struct subtree){heap_graph_counts(graph, vertex)
		                                          ? heap_graph_weight(graph, vertex).bytes
		                                          : 0,
		                                  1, walked->arrival_of[vertex]};
	}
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

void retain(const struct heap_graph *graph, const struct dominators *tree,
            const struct walked *walked)
{
	struct subtree *subtrees = sum_subtrees(graph, tree, walked);
	uint32_t *order = tree_order(tree, subtrees);
	for (uint32_t place = 1; place < tree->count; place++) {
		const struct subtree *subtree = &subtrees[order[place]];
		struct step *step =
		        g_array_index(walked->arrivals, struct arrival, subtree->arrival).step;
		if (step && place >= step->covered) {
			step->retained += subtree->bytes;
			step->covered = place + subtree->count;
		}
	}
	large_array_free(order);
	large_array_free(subtrees);
}
