/*
 * The holders of random graphs, against their definitions. The expected figures come from a search
 * for each root, and from taking each object out to see which others go with it.
 */
#include "suites.h"

#include "heap/holder_tree.h"
#include "heap/large_array.h"

/* With over 128 roots, a set of roots has several levels. */
enum { MOST_NODES = 60, MOST_ROOTS = 200, MOST_EDGES = 3, TYPES = 5, GRAPHS_PER_SEED = 40 };

typedef uint64_t node_set;

struct scene {
	struct model *model;
	uint32_t nodes, roots;
	struct root root[MOST_ROOTS];
	node_set edges[MOST_NODES + MOST_ROOTS];
	uint32_t type[MOST_NODES];
	uint64_t size[MOST_NODES];
	struct holding names[TYPES + 1];
	bool owns[MOST_ROOTS][MOST_NODES];
};

static node_set only(uint32_t node)
{
	return (node_set)1 << node;
}

/* Edges to near neighbours make the long chains and loops that random ones do not. */
static void add_nodes(struct scene *scene, GRand *random)
{
	const uint32_t nodes = scene->nodes = 1 + below(random, MOST_NODES),
	               most = 1 + below(random, MOST_EDGES),
	               reach = g_rand_boolean(random) ? nodes : 6;
	g_assert(nodes > 0);
	for (uint32_t node = 0; node < nodes; node++) {
		for (unsigned count = below(random, most + 1); count > 0; count--)
			scene->edges[node] |=
			        only((node + 2 * nodes - 2 + below(random, reach)) % nodes);
		scene->type[node] = 1 + below(random, TYPES);
		scene->size[node] = 1 + below(random, 1000);
	}
	for (unsigned type = 1; type <= TYPES; type++)
		scene->names[type].type = scene->names[type].site =
		        model_text(scene->model, (char[]){(char)('A' + type), 0});
}

/* The last root is the unknown one, and has no edges. */
static void add_roots(struct scene *scene, GRand *random)
{
	static const enum root_kind kinds[] = {ROOT_GLOBAL,   ROOT_GLOBAL, ROOT_REGISTERED,
	                                       ROOT_STACK,    ROOT_STACK,  ROOT_STACK,
	                                       ROOT_COLLECTOR};
	scene->roots = 2 + below(random, g_rand_boolean(random) ? 7 : MOST_ROOTS - 1);
	const unsigned with_edges = 1 + below(random, 20);
	for (uint32_t i = 0; i < scene->roots; i++) {
		g_autofree char *name = g_strdup_printf("%03u", i);
		struct root *root = &scene->root[i];
		root->name = model_text(scene->model, name);
		root->kind = i + 1 < scene->roots ? kinds[below(random, G_N_ELEMENTS(kinds))]
		                                  : ROOT_UNKNOWN;
		if (root->kind == ROOT_STACK) {
			root->thread = below(random, 3);
			root->is_second = below(random, 3) == 0;
			root->outermost = below(random, 4);
		}
		if (root->kind != ROOT_UNKNOWN && below(random, scene->roots) < with_edges)
			for (unsigned count = 1 + below(random, 3); count > 0; count--)
				scene->edges[scene->nodes + i] |= only(below(random, scene->nodes));
	}
}

static node_set reached_from(const struct scene *scene, node_set start, node_set allowed)
{
	node_set reached = start & allowed;
	for (node_set before = 0; before != reached;) {
		before = reached;
		for (uint32_t node = 0; node < scene->nodes; node++)
			reached |= before & only(node) ? scene->edges[node] & allowed : 0;
	}
	return reached;
}

static bool outlasts(const struct root *a, const struct root *b)
{
	if (a->kind != b->kind)
		return a->kind < b->kind && b->kind >= ROOT_STACK;
	if (a->is_second != b->is_second)
		return b->is_second;
	return a->thread && a->thread == b->thread && a->outermost > b->outermost;
}

/* The unknown root gets an edge to each node that no root reaches, as a walk would give it. */
static void find_owners(struct scene *scene)
{
	node_set reached[MOST_ROOTS], *unknown = &scene->edges[scene->nodes + scene->roots - 1];
	*unknown = only(scene->nodes) - 1;
	for (uint32_t i = 0; i < scene->roots; i++) {
		reached[i] = reached_from(scene, scene->edges[scene->nodes + i], ~(node_set)0);
		*unknown &= i + 1 < scene->roots ? ~reached[i] : ~(node_set)0;
	}
	for (uint32_t i = 0; i < scene->roots; i++) {
		node_set owned = reached[i];
		for (uint32_t other = 0; other < scene->roots; other++)
			owned &= outlasts(&scene->root[other], &scene->root[i]) ? ~reached[other]
			                                                        : owned;
		for (uint32_t node = 0; node < scene->nodes; node++)
			scene->owns[i][node] = owned & only(node);
	}
}

/* Returns the nodes that none of their owners would reach without this node. */
static node_set retained_by(const struct scene *scene, uint32_t removed)
{
	node_set retained = only(scene->nodes) - 1;
	for (uint32_t i = 0; i < scene->roots; i++) {
		const node_set reached =
		        reached_from(scene, scene->edges[scene->nodes + i], ~only(removed));
		for (uint32_t node = 0; reached && node < scene->nodes; node++)
			retained &= ~(scene->owns[i][node] ? reached & only(node) : 0);
	}
	return retained;
}

static void add_to(GHashTable *figures, const char *key, uint64_t objects, uint64_t bytes)
{
	const size_t sum = GPOINTER_TO_SIZE(g_hash_table_lookup(figures, key));
	g_hash_table_insert(figures, g_strdup(key),
	                    GSIZE_TO_POINTER(sum + (objects << 32) + bytes));
}

/* A type that is on the path already leads back to its place. Returns the new length. */
static uint32_t extend_path(uint32_t *types, uint32_t length, uint32_t type)
{
	uint32_t place = 0;
	while (place < length && types[place] != type)
		place++;
	types[place] = type;
	return place + 1;
}

/* Adds a node to its holder and to each one above. A key is like `001+004/B/C`, or `001+004:B`. */
static void expect_node(const struct scene *scene, const node_set *retained, uint32_t node,
                        unsigned depth, GHashTable *figures)
{
	g_autoptr(GString) key = g_string_new(NULL);
	for (uint32_t i = 0; i < scene->roots; i++)
		if (scene->owns[i][node])
			g_string_append_printf(key, "%s%s", key->len ? "+" : "",
			                       scene->root[i].name);
	g_autofree char *holding =
	        g_strconcat(key->str, ":", scene->names[scene->type[node]].type, NULL);
	add_to(figures, holding, 1, scene->size[node]);
	add_to(figures, key->str, 1, scene->size[node]);
	uint32_t types[TYPES], length = 0;
	/* The objects that retain a node form a chain, in which each retains more than the next. */
	for (int count = MOST_NODES; count > 0; count--)
		for (uint32_t above = 0; above < scene->nodes; above++)
			if (retained[above] & only(node) &&
			    __builtin_popcountll(retained[above]) == count)
				length = extend_path(types, length, scene->type[above]);
	for (uint32_t i = 0; i < length && i + 1 < depth; i++) {
		g_string_append_printf(key, "/%s", scene->names[types[i]].type);
		add_to(figures, key->str, 1, scene->size[node]);
	}
}

static struct heap_graph graph_of(const struct scene *scene)
{
	const uint32_t vertices = scene->nodes + scene->roots;
	struct heap_graph graph = {
	        scene->nodes,
	        vertices,
	        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(struct root)), scene->root,
	                            scene->roots),
	        large_array_new(vertices, sizeof(uint32_t)),
	        large_array_new(vertices, sizeof(uint64_t)),
	        large_array_new(vertices + 1, sizeof(uint32_t)),
	        large_array_new(vertices * (MOST_EDGES + SPARE_TARGETS) + MOST_NODES,
	                        sizeof(uint32_t)),
	        .labels = g_ptr_array_new()};
	for (uint32_t vertex = 0, edge = 0; vertex < vertices; graph.firsts[++vertex] = edge) {
		for (node_set rest = scene->edges[vertex]; rest; rest &= rest - 1)
			graph.targets[edge++] = (uint32_t)__builtin_ctzll(rest);
		graph.sites[vertex] = vertex < scene->nodes ? 2 * scene->type[vertex] : 0;
		graph.sizes[vertex] = vertex < scene->nodes ? scene->size[vertex] : 0;
	}
	return graph;
}

static void build_tree(const struct scene *scene, struct holder_tree *tree)
{
	struct heap_graph graph = graph_of(scene);
	struct step steps[TYPES + 1] = {0};
	uint32_t arrival_of[MOST_NODES + MOST_ROOTS] = {0};
	g_autoptr(GArray) arrivals = g_array_new(FALSE, TRUE, sizeof(struct arrival));
	for (unsigned type = 0; type <= TYPES; type++) {
		steps[type] = (struct step){type ? steps : NULL, .name = scene->names[type].type};
		g_array_append_vals(arrivals, &(struct arrival){.step = &steps[type]}, 1);
	}
	memcpy(arrival_of, scene->type, scene->nodes * sizeof *arrival_of);
	const uint32_t all_edges = graph.firsts[graph.vertices];
	graph.firsts[graph.vertices] = graph.firsts[graph.vertices - 1];
	struct owners *owners = owners_new(&graph);
	graph.firsts[graph.vertices] = all_edges;
	holder_tree_add_roots(tree, owners, scene->names);
	owners_cut_passing_edges(owners, &graph);
	struct dominators dominators = dominators_find(
	        &(struct digraph){graph.vertices, graph.nodes, g_steal_pointer(&graph.firsts),
	                          g_steal_pointer(&graph.targets)});
	holder_tree_add_children(tree, &graph, owners, &(struct walked){arrival_of, arrivals},
	                         &dominators);
	dominators_clear(&dominators);
	owners_free(owners);
	heap_graph_clear(&graph);
}

static int by_name(const void *left, const void *right)
{
	return strcmp((*(struct holder *const *)left)->name,
	              (*(struct holder *const *)right)->name);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by the depth of the holders */
static void gather(const GPtrArray *holders, const char *above, GHashTable *figures)
{
	uint64_t previous = UINT64_MAX;
	FOR_EACH (const struct holder, holder, holders) {
		g_autoptr(GString) key = g_string_new(above);
		if (holder->sharers) {
			g_ptr_array_sort(holder->sharers, by_name);
			FOR_EACH (const struct holder, sharer, holder->sharers)
				g_string_append_printf(key, "%s%s", key->len ? "+" : "",
				                       sharer->name);
		} else {
			g_string_append_printf(key, "%s%s", key->len ? "/" : "", holder->name);
		}
		if (holder->bytes > previous)
			ck_abort_msg("%s is out of order", key->str);
		previous = holder->bytes;
		if (holder->objects)
			add_to(figures, key->str, holder->objects, holder->bytes);
		for (unsigned i = 0; holder->holdings && i < holder->holdings->len; i++) {
			const struct holding *holding =
			        &g_array_index(holder->holdings, struct holding, i);
			g_autofree char *own = g_strconcat(key->str, ":", holding->type, NULL);
			add_to(figures, own, holding->objects, holding->bytes);
		}
		gather(holder->children, key->str, figures);
	}
}

static void check_figure(void *key, void *expected, void *found)
{
	if (g_hash_table_lookup(found, key) != expected)
		ck_abort_msg("%s has %p objects and bytes, not %p", (const char *)key,
		             g_hash_table_lookup(found, key), expected);
}

static void check_scene(struct scene *scene, unsigned depth)
{
	g_autoptr(GHashTable) expected =
	        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	node_set retained[MOST_NODES];
	find_owners(scene);
	for (uint32_t node = 0; node < scene->nodes; node++)
		retained[node] = retained_by(scene, node);
	for (uint32_t node = 0; node < scene->nodes; node++)
		expect_node(scene, retained, node, depth, expected);
	struct holder_tree *tree = holder_tree_new(scene->model, depth, NULL);
	build_tree(scene, tree);
	const struct holders *holders = holder_tree_finish(tree);
	gather(holders->roots, "", found);
	gather(holders->shared, "", found);
	g_hash_table_foreach(expected, check_figure, found);
	ck_assert_uint_eq(g_hash_table_size(found), g_hash_table_size(expected));
	ck_assert_uint_eq(holders->objects, scene->nodes);
	holder_tree_free(tree);
}

START_TEST(holders_retain_and_share_what_their_definitions_say)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	for (unsigned round = 0; round < GRAPHS_PER_SEED; round++) {
		g_autofree struct scene *scene = g_new0(struct scene, 1);
		scene->model = model_new();
		add_nodes(scene, random);
		add_roots(scene, random);
		check_scene(scene, 1 + below(random, TYPES + 1));
		model_free(scene->model);
	}
}
END_TEST

ADD_TESTS
{
	tcase_add_loop_test(tests, holders_retain_and_share_what_their_definitions_say, 0, SEEDS);
}
