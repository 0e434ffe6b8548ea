#include "retain.h"

#include "dominators.h"

/* By rank. A vertex's subtree is then a run of `counts[rank]` places in the result. */
static uint32_t *tree_order(const struct dominators *tree, const uint32_t *counts)
{
	uint32_t *order = g_new(uint32_t, tree->count);
	g_autofree uint32_t *next_place = g_new(uint32_t, tree->count);
	next_place[0] = 1;
	for (uint32_t rank = 1; rank < tree->count; rank++) {
		const uint32_t place = next_place[tree->nearest[rank]];
		next_place[tree->nearest[rank]] += counts[rank];
		next_place[rank] = place + 1;
		order[place] = rank;
	}
	return order;
}

/* Turns each vertex's size into that of its subtree, and gives the subtrees' counts. */
static uint32_t *sum_subtrees(struct heap_graph *graph, const struct dominators *tree)
{
	uint32_t *counts = g_new0(uint32_t, tree->count);
	for (uint32_t node = 0; node < graph->nodes; node++)
		if (!heap_graph_counts(graph, node))
			graph->sizes[node] = 0;
	for (uint32_t rank = tree->count - 1; rank > 0; rank--) {
		const uint32_t above = tree->nearest[rank];
		counts[above] += ++counts[rank];
		if (above)
			graph->sizes[tree->vertex[above]] += graph->sizes[tree->vertex[rank]];
	}
	return counts;
}

void retain(struct heap_graph *graph, const uint32_t *groups, struct step *const *steps)
{
	struct dominators tree = dominators_find(
	        &(struct digraph){graph->vertices, graph->nodes, graph->firsts, graph->targets});
	g_clear_pointer(&graph->firsts, g_free);
	g_clear_pointer(&graph->targets, g_free);
	g_autofree uint32_t *counts = sum_subtrees(graph, &tree),
	                    *order = tree_order(&tree, counts);
	for (uint32_t place = 1; place < tree.count; place++) {
		const uint32_t vertex = tree.vertex[order[place]];
		struct step *step = steps[groups[vertex]];
		if (step && place >= step->covered) {
			step->retained += graph->sizes[vertex];
			step->covered = place + counts[order[place]];
		}
	}
	g_clear_pointer(&graph->sizes, g_free);
	dominators_clear(&tree);
}
