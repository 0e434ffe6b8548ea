/* Dominators and retained bytes against their definition: take a vertex out, and see what goes. */
#include "suites.h"

#include "heap/dominators.h"
#include "heap/large_array.h"
#include "heap/retain.h"

enum { MOST_VERTICES = 60, MOST_EDGES = 4, GROUPS = 5, GRAPHS_PER_SEED = 100, NONE = UINT32_MAX };

typedef uint64_t vertex_set;

/* Edges to near neighbours make the long chains and loops that random ones do not. */
static struct heap_graph random_graph(GRand *random)
{
	const uint32_t nodes = 1 + below(random, MOST_VERTICES - 3),
	               vertices = nodes + 1 + below(random, 3),
	               most = 2 + below(random, MOST_EDGES - 1),
	               reach = g_rand_boolean(random) ? nodes : 6;
	g_assert(nodes > 0);
	struct heap_graph graph = {
	        .nodes = nodes,
	        .vertices = vertices,
	        .sites = large_array_new(vertices, sizeof(uint32_t)),
	        .sizes = large_array_new(vertices, sizeof(uint64_t)),
	        .firsts = large_array_new(vertices + 1, sizeof(uint32_t)),
	        .targets =
	                large_array_new(vertices, (MOST_EDGES + SPARE_TARGETS) * sizeof(uint32_t))};
	for (uint32_t vertex = 0, edge = 0; vertex < vertices; graph.firsts[++vertex] = edge) {
		for (unsigned count = below(random, most + 1); count > 0; count--)
			graph.targets[edge++] =
			        (vertex + 2 * nodes - 2 + below(random, reach)) % nodes;
		graph.sites[vertex] = 2;
		graph.sizes[vertex] = vertex < nodes ? 1 + below(random, 1000) : 0;
	}
	return graph;
}

static void graph_free(struct heap_graph *graph)
{
	large_array_free(graph->sites);
	large_array_free(graph->sizes);
	large_array_free(graph->firsts);
	large_array_free(graph->targets);
}

static vertex_set only(uint32_t vertex)
{
	return vertex == NONE ? 0 : (vertex_set)1 << vertex;
}

static vertex_set reached_without(const struct heap_graph *graph, uint32_t removed)
{
	vertex_set reached = (only(graph->vertices) - only(graph->nodes)) & ~only(removed);
	for (vertex_set before = 0; before != reached;) {
		before = reached;
		for (uint32_t from = 0; from < graph->vertices; from++)
			for (uint32_t edge = graph->firsts[from];
			     before & only(from) && edge < graph->firsts[from + 1]; edge++)
				reached |= only(graph->targets[edge]) & ~only(removed);
	}
	return reached;
}

static vertex_set dominated_by(const struct heap_graph *graph, uint32_t vertex)
{
	return reached_without(graph, NONE) & ~reached_without(graph, vertex);
}

START_TEST(dominators_are_what_cannot_be_passed_by)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	for (unsigned round = 0; round < GRAPHS_PER_SEED; round++) {
		struct heap_graph graph = random_graph(random);
		vertex_set expected[MOST_VERTICES], subtrees[MOST_VERTICES] = {0};
		for (uint32_t vertex = 0; vertex < graph.vertices; vertex++)
			expected[vertex] = dominated_by(&graph, vertex);
		struct dominators tree = dominators_find(&(struct digraph){
		        graph.vertices, graph.nodes, g_steal_pointer(&graph.firsts),
		        g_steal_pointer(&graph.targets)});
		for (uint32_t rank = 1; rank < tree.count; rank++)
			for (uint32_t above = rank; above; above = tree.nearest[above])
				subtrees[tree.vertex[above]] |= only(tree.vertex[rank]);
		for (uint32_t vertex = 0; vertex < graph.vertices; vertex++)
			if (subtrees[vertex] != expected[vertex])
				ck_abort_msg("vertex %u of graph %d is wrong", vertex, round);
		dominators_clear(&tree);
		graph_free(&graph);
	}
}
END_TEST

/*
 * A list ends in an array, and the root holds each element too. So the way to each element's
 * dominator is as long as the list. Its arrays are large enough for huge pages.
 */
START_TEST(elements_that_the_root_shares_with_a_long_list_are_the_roots)
{
	enum { LENGTH = 400000, ROOT = 2 * LENGTH, EDGES = 3 * LENGTH };
	uint32_t *firsts = large_array_new(ROOT + 2, sizeof *firsts), edge = 0,
	         *targets = large_array_new(EDGES + SPARE_TARGETS * (ROOT + 1), sizeof *targets);
	for (uint32_t vertex = 0; vertex <= ROOT; firsts[++vertex] = edge) {
		if (vertex < LENGTH - 1 || vertex == ROOT)
			targets[edge++] = vertex == ROOT ? 0 : vertex + 1;
		for (uint32_t i = LENGTH; (vertex == LENGTH - 1 || vertex == ROOT) && i < ROOT; i++)
			targets[edge++] = i;
	}
	struct dominators tree =
	        dominators_find(&(struct digraph){ROOT + 1, ROOT, firsts, targets});
	ck_assert_uint_eq(tree.count, ROOT + 2);
	for (uint32_t rank = 2; rank < tree.count; rank++) {
		const uint32_t vertex = tree.vertex[rank];
		if (tree.vertex[tree.nearest[rank]] !=
		    (vertex && vertex < LENGTH ? vertex - 1 : ROOT))
			ck_abort_msg("vertex %u is wrong", vertex);
	}
	dominators_clear(&tree);
}
END_TEST

static uint64_t bytes_of(const struct heap_graph *graph, vertex_set set)
{
	uint64_t bytes = 0;
	for (uint32_t vertex = 0; vertex < graph->vertices; vertex++)
		bytes += set & only(vertex) ? graph->sizes[vertex] : 0;
	return bytes;
}

START_TEST(a_step_retains_each_dominated_object_once)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	for (unsigned round = 0; round < GRAPHS_PER_SEED; round++) {
		struct heap_graph graph = random_graph(random);
		struct step steps[GROUPS] = {0};
		g_autoptr(GArray) arrivals = g_array_new(FALSE, FALSE, sizeof(struct arrival));
		uint32_t groups[MOST_VERTICES];
		vertex_set held[GROUPS] = {0};
		uint64_t expected[GROUPS];
		for (uint32_t vertex = 0; vertex < graph.vertices; vertex++) {
			groups[vertex] = below(random, GROUPS);
			held[groups[vertex]] |= dominated_by(&graph, vertex);
		}
		for (unsigned group = 0; group < GROUPS; group++) {
			g_array_append_vals(arrivals, &(struct arrival){.step = &steps[group]}, 1);
			expected[group] = bytes_of(&graph, held[group]);
		}
		struct dominators tree = dominators_find(&(struct digraph){
		        graph.vertices, graph.nodes, g_steal_pointer(&graph.firsts),
		        g_steal_pointer(&graph.targets)});
		retain(&graph, &tree, &(struct walked){groups, arrivals});
		dominators_clear(&tree);
		for (unsigned group = 0; group < GROUPS; group++)
			ck_assert_uint_eq(steps[group].retained, expected[group]);
		graph_free(&graph);
	}
}
END_TEST

ADD_TESTS
{
	tcase_add_loop_test(tests, dominators_are_what_cannot_be_passed_by, 0, SEEDS);
	tcase_add_test(tests, elements_that_the_root_shares_with_a_long_list_are_the_roots);
	tcase_add_loop_test(tests, a_step_retains_each_dominated_object_once, 0, SEEDS);
}
