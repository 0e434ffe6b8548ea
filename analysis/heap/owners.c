#include "owners.h"

#include "large_array.h"
#include "reach.h"

static const struct root *root_at(const struct owners *owners, uint32_t number)
{
	return &g_array_index(owners->roots, struct root, number);
}

static unsigned class_of(const struct root *root)
{
	return root->kind < ROOT_STACK ? 0 : 1 + 2 * (root->kind - ROOT_STACK) + root->is_second;
}

/* Stacks grow downwards, so the frame that ends highest is the outermost of its thread. */
static bool has_called(const struct root *outer, const struct root *inner)
{
	return outer->thread && outer->thread == inner->thread &&
	       (class_of(outer) == class_of(inner) ? outer->outermost > inner->outermost
	                                           : class_of(outer) < class_of(inner));
}

/* Returns a new array of a set's members, with only the longest-lasting frame of each thread. */
static GArray *without_inner_frames(const struct owners *owners, uint32_t set)
{
	GArray *members = root_sets_members(owners->sets, set);
	g_autoptr(GHashTable) outermost = g_hash_table_new(NULL, NULL);
	FOR_EACH_ITEM (const uint32_t, member, members) {
		const struct root *root = root_at(owners, *member),
		                  *known = g_hash_table_lookup(outermost,
		                                               GSIZE_TO_POINTER(root->thread));
		if (!known || has_called(root, known))
			g_hash_table_insert(outermost, GSIZE_TO_POINTER(root->thread),
			                    (void *)root);
	}
	unsigned kept = 0;
	FOR_EACH_ITEM (const uint32_t, member, members) {
		const struct root *root = root_at(owners, *member);
		if (!has_called(g_hash_table_lookup(outermost, GSIZE_TO_POINTER(root->thread)),
		                root))
			g_array_index(members, uint32_t, kept++) = *member;
	}
	return g_array_set_size(members, kept);
}

static uint32_t find_owners(struct owners *owners, uint32_t set)
{
	uint32_t found = root_sets_intersection(owners->sets, set, owners->classes[0]);
	if (found)
		return found;
	for (unsigned class = 1; class < ROOT_CLASSES && !found; class ++)
		found = root_sets_intersection(owners->sets, set, owners->classes[class]);
	if (found == ROOTS_UNLISTED)
		return found;
	g_autoptr(GArray) members = without_inner_frames(owners, found);
	found = ROOTS_NONE;
	FOR_EACH_ITEM (const uint32_t, member, members)
		found = root_sets_union(owners->sets, found,
		                        root_sets_single(owners->sets, *member));
	return found;
}

uint32_t owners_among(struct owners *owners, uint32_t set)
{
	if (set >= owners->owners_by_set->len)
		g_array_set_size(owners->owners_by_set, set + 1);
	uint32_t *known = &g_array_index(owners->owners_by_set, uint32_t, set);
	return *known ? *known : (*known = find_owners(owners, set));
}

GArray *owners_passers_by(struct owners *owners, uint32_t set, bool with_owners)
{
	g_autoptr(GArray) own = root_sets_members(owners->sets, owners_among(owners, set));
	GArray *result = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	if (with_owners)
		g_array_append_vals(result, own->data, own->len);
	if (!own->len || owners_among(owners, set) == set)
		return result;
	const unsigned own_class = class_of(root_at(owners, g_array_index(own, uint32_t, 0)));
	g_autoptr(GArray) members = without_inner_frames(owners, set);
	FOR_EACH_ITEM (const uint32_t, member, members) {
		const struct root *root = root_at(owners, *member);
		if (class_of(root) > own_class &&
		    !(root->kind == ROOT_COLLECTOR && root->is_second))
			g_array_append_val(result, *member);
	}
	return result;
}

static void count_objects(struct owners *owners, const struct heap_graph *graph)
{
	const uint32_t unknown = root_sets_single(owners->sets, graph->roots->len - 1);
	for (uint32_t node = 0; node < graph->nodes; node++) {
		if (!owners->reached_by[node])
			owners->reached_by[node] = unknown;
		if (heap_graph_counts(graph, node))
			pair_counts_add(owners->counts, owners->reached_by[node],
			                graph->sites[node] / 2, heap_graph_weight(graph, node));
	}
}

static void sum_retained(struct owners *owners, const struct heap_graph *graph)
{
	g_autoptr(GHashTable) sums = g_hash_table_new(NULL, NULL);
	for (uint32_t root = 0; root < graph->roots->len; root++)
		g_hash_table_insert(sums, GUINT_TO_POINTER(owners->reached_by[graph->nodes + root]),
		                    &owners->retained[root]);
	FOR_EACH (const struct pair_count, count, owners->counts->all) {
		uint64_t *sum = g_hash_table_lookup(
		        sums, GUINT_TO_POINTER(owners_among(owners, count->first)));
		if (sum)
			*sum += count->bytes;
		owners->is_unlisted |= owners_among(owners, count->first) == ROOTS_UNLISTED;
	}
}

struct owners *owners_new(const struct heap_graph *graph)
{
	struct owners *owners = g_new(struct owners, 1);
	*owners = (struct owners){.roots = g_array_ref(graph->roots),
	                          .sets = root_sets_new(graph->roots->len),
	                          .counts = pair_counts_new(),
	                          .retained = g_new0(uint64_t, graph->roots->len),
	                          .owners_by_set = g_array_new(FALSE, TRUE, sizeof(uint32_t))};
	for (uint32_t root = 0; root < graph->roots->len; root++) {
		uint32_t *class = &owners->classes[class_of(root_at(owners, root))];
		*class =
		        root_sets_union(owners->sets, *class, root_sets_single(owners->sets, root));
	}
	owners->reached_by = reach_find(graph, owners->sets);
	count_objects(owners, graph);
	sum_retained(owners, graph);
	return owners;
}

void owners_free(struct owners *owners)
{
	g_array_unref(owners->roots);
	root_sets_free(owners->sets);
	large_array_free(owners->reached_by);
	pair_counts_free(owners->counts);
	g_free(owners->retained);
	g_array_unref(owners->owners_by_set);
	g_free(owners);
}

void owners_cut_passing_edges(struct owners *owners, struct heap_graph *graph)
{
	const uint32_t *reached_by = owners->reached_by, edges = graph->firsts[graph->vertices];
	uint32_t *targets = graph->targets, kept = 0;
	for (uint32_t source = 0, edge = 0; source < graph->vertices; source++) {
		for (graph->firsts[source] = kept; edge < graph->firsts[source + 1]; edge++) {
			if (edges - edge > AHEAD)
				__builtin_prefetch(&reached_by[targets[edge + AHEAD]]);
			if (owners_edge_retains(owners, source, targets[edge]))
				targets[kept++] = targets[edge];
		}
	}
	graph->firsts[graph->vertices] = kept;
}
