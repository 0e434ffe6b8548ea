#include "heap_graph.h"

#include "depth_search.h"
#include "labels.h"
#include "large_array.h"
#include "spare.h"

struct root_edge {
	uint32_t root, target, word;
	bool may_be_twin; /* it is from a range that was pushed by an unknown function */
};

struct builder {
	struct heap_graph *graph;
	const struct snapshot *snapshot;
	struct root_names *names;
	GArray *root_edges;
	GHashTable *pushed; /* a set of the nodes in the ranges that known functions pushed */
	uint32_t edges, next_vertex;
	uint32_t second_of_collector; /* its index among the roots */
	struct labels labels;
};

static size_t bytes_of(const struct snapshot *snapshot, enum heap_part part)
{
	size_t sum = 0;
	FOR_EACH (GBytes, bytes, snapshot->parts[part])
		sum += g_bytes_get_size(bytes);
	return sum;
}

static void read_objects(struct builder *builder, struct cursor *in)
{
	struct heap_graph *graph = builder->graph;
	for (uint64_t node = 0; cursor_has_more(in);) {
		node = wire_follow(node, cursor_take(in));
		const uint64_t site = cursor_take(in), size = cursor_take(in);
		if ((in->failed |= node >= graph->nodes))
			return;
		graph->sites[node] = (uint32_t)site;
		graph->sizes[node] = size;
	}
}

/* Each site carries its rounding over to its next object, so that its sum is that of the report. */
static bool weigh_objects(struct heap_graph *graph, const struct snapshot *snapshot)
{
	g_autofree double *carried = g_new0(double, snapshot->sites->len + 1);
	graph->weights = large_array_try(graph->vertices, sizeof *graph->weights);
	for (uint32_t node = 0; graph->weights && node < graph->nodes; node++) {
		if (!heap_graph_counts(graph, node))
			continue;
		const uint32_t number = graph->sites[node] / 2;
		const double weight = site_sample_weight(snapshot->sites->pdata[number - 1],
		                                         graph->sizes[node]),
		             objects = MAX(round(weight + carried[number]), 1);
		carried[number] += weight - objects;
		graph->weights[node] = (struct weight){
		        (uint64_t)objects, (uint64_t)round(weight * (double)graph->sizes[node])};
	}
	return graph->weights;
}

static uint32_t word_code(uint64_t word, bool interior)
{
	return (uint32_t)word * 2 + interior;
}

static void read_roots(struct builder *builder, struct cursor *in)
{
	uint64_t last_kind = UINT64_MAX, last_where = 0, offset = 0;
	for (uint32_t root = 0; cursor_has_more(in);) {
		const uint64_t kind = cursor_take(in), where = cursor_take(in),
		               target = cursor_take(in);
		const uint64_t word = kind == HEAP_ROOT_STACK_WORD ? cursor_take(in) : 0;
		if ((in->failed |= target / 2 >= builder->graph->nodes))
			return;
		if (!root || word || kind != last_kind || where != last_where) {
			offset = 0;
			root = root_names_find(builder->names,
			                       (struct root_record){kind, where, word}, &offset);
		}
		const struct root_edge edge = {
		        root - 1, (uint32_t)(target / 2),
		        word_code(MIN(offset / HEAP_WORD, FIRST_LABEL - 1), target % 2),
		        kind == HEAP_ROOT_PUSHED && !where};
		if (kind == HEAP_ROOT_PUSHED && where)
			g_hash_table_add(builder->pushed, GUINT_TO_POINTER(edge.target));
		if (!labels_say(&builder->labels, edge.target,
		                LABELS_IS_VARIABLE |
		                        (kind == HEAP_ROOT_PUSHED ? LABELS_IS_BOUND : 0)))
			g_array_append_val(builder->root_edges, edge);
		last_kind = kind;
		last_where = where;
	}
}

static inline void add_edge(struct builder *builder, uint32_t source, uint32_t target,
                            uint32_t word)
{
	struct heap_graph *graph = builder->graph;
	while (builder->next_vertex <= source)
		graph->firsts[builder->next_vertex++] = builder->edges;
	graph->targets[builder->edges] = target;
	graph->words[builder->edges++] = word;
}

static void read_edges(struct builder *builder, struct cursor *in)
{
	const uint32_t nodes = builder->graph->nodes;
	for (uint64_t source = 0, word = 0; cursor_has_more(in);) {
		const uint64_t head = cursor_take(in);
		word = (head & HEAP_EDGE_NEW_SOURCE ? 0 : word) + (head >> HEAP_EDGE_BITS);
		source += head & HEAP_EDGE_NEW_SOURCE ? cursor_take(in) : 0;
		const uint64_t target = wire_follow(source, cursor_take(in));
		if ((in->failed |=
		     source >= nodes || target >= nodes || source + 1 < builder->next_vertex))
			return;
		const bool has_bindings = labels_say(&builder->labels, source, LABELS_HAS_BINDINGS);
		if (!labels_say(&builder->labels, target,
		                LABELS_IS_VARIABLE | (has_bindings ? LABELS_IS_BOUND : 0)))
			add_edge(builder, (uint32_t)source, (uint32_t)target,
			         word_code(labels_word(&builder->labels, (uint32_t)source, word),
			                   head & HEAP_EDGE_INTERIOR));
	}
}

static void read_part(struct builder *builder, enum heap_part part,
                      void (*read)(struct builder *, struct cursor *))
{
	FOR_EACH (GBytes, bytes, builder->snapshot->parts[part]) {
		struct cursor in = cursor_on(bytes);
		read(builder, &in);
		builder->graph->is_damaged |= in.failed;
	}
}

/*
 * Makes each variable object a root. Other edges to it are dropped, so that paths begin at its
 * name. The value of a dynamic binding loses only the edges from the tables and stacks in which the
 * interpreter keeps its bindings.
 */
static void add_variables(struct builder *builder)
{
	const GArray *all = builder->labels.variables;
	for (unsigned i = 0; i < all->len; i++) {
		const struct label *label = &g_array_index(all, struct label, i);
		g_array_append_vals(builder->root_edges,
		                    &(struct root_edge){label->number - 1, label->node, 0, false},
		                    1);
	}
}

/*
 * libgc holds a program's objects through tables of its own, such as that of finalizers. A word of
 * libgc's that points straight to one is a stale copy. So such words get a second root, of the same
 * name, which comes just before the unknown root.
 */
static void add_second_of_collector(struct builder *builder)
{
	GArray *roots = builder->graph->roots;
	for (uint32_t i = 0; i < roots->len && !builder->second_of_collector; i++) {
		struct root second = g_array_index(roots, struct root, i);
		if (second.kind != ROOT_COLLECTOR)
			continue;
		second.is_second = true;
		builder->second_of_collector = roots->len - 1;
		g_array_insert_val(roots, builder->second_of_collector, second);
	}
}

static int by_root(const void *left, const void *right)
{
	const struct root_edge *a = left, *b = right;
	return (a->root > b->root) - (a->root < b->root);
}

/* A pushed range may be in the snapshot twice: once from the call, and once from the mark stack. */
static void add_root_edges(struct builder *builder)
{
	struct heap_graph *graph = builder->graph;
	FOR_EACH_ITEM (struct root_edge, edge, builder->root_edges)
		if (g_array_index(graph->roots, struct root, edge->root).kind == ROOT_COLLECTOR &&
		    graph->sites[edge->target])
			edge->root = builder->second_of_collector;
	g_array_sort(builder->root_edges, by_root);
	for (unsigned i = 0; i < builder->root_edges->len; i++) {
		const struct root_edge *edge =
		        &g_array_index(builder->root_edges, struct root_edge, i);
		if (edge->may_be_twin &&
		    g_hash_table_contains(builder->pushed, GUINT_TO_POINTER(edge->target)))
			continue;
		g_array_index(graph->roots, struct root, edge->root).has_start |=
		        edge->word % 2 == 0;
		add_edge(builder, graph->nodes + edge->root, edge->target, edge->word);
	}
	while (builder->next_vertex <= graph->vertices)
		graph->firsts[builder->next_vertex++] = builder->edges;
}

/*
 * The arrays are sized by an upper bound: an edge takes at least two bytes in the trace. Pages that
 * stay untouched cost nothing.
 */
static bool allocate(struct builder *builder)
{
	struct heap_graph *graph = builder->graph;
	const size_t edges = bytes_of(builder->snapshot, HEAP_EDGES) / 2 +
	                     builder->root_edges->len + graph->nodes + 1;
	graph->vertices = graph->nodes + graph->roots->len;
	const size_t targets = edges + (size_t)SPARE_TARGETS * graph->vertices;
	return targets < UINT32_MAX &&
	       (graph->sites = large_array_try(graph->vertices, sizeof(uint32_t))) &&
	       (graph->sizes = large_array_try(graph->vertices, sizeof(uint64_t))) &&
	       (graph->firsts = large_array_try(graph->vertices + 1, sizeof(uint32_t))) &&
	       (graph->targets = large_array_try(targets, sizeof(uint32_t))) &&
	       (graph->words = large_array_try(edges, sizeof(uint32_t)));
}

/*
 * A damaged trace may claim any number of nodes, so compare that number with the size of the data.
 */
static bool has_plausible_size(const struct snapshot *snapshot)
{
	enum { FEW_NODES = 1 << 20, MOST_NODES_PER_BYTE = 256 };
	const size_t bytes = bytes_of(snapshot, HEAP_OBJECTS) + bytes_of(snapshot, HEAP_EDGES) +
	                     bytes_of(snapshot, HEAP_ROOTS);
	return snapshot->nodes <= FEW_NODES + MOST_NODES_PER_BYTE * bytes;
}

bool heap_graph_read(struct heap_graph *graph, const struct process *process,
                     const struct snapshot *snapshot, struct sources *sources,
                     struct symbols *symbols)
{
	g_autoptr(GArray) root_edges = g_array_new(FALSE, FALSE, sizeof(struct root_edge));
	g_autoptr(GHashTable) pushed = g_hash_table_new(NULL, NULL);
	*graph = (struct heap_graph){.nodes = snapshot->nodes,
	                             .roots = g_array_new(FALSE, FALSE, sizeof(struct root)),
	                             .labels = g_ptr_array_new_with_free_func(g_free)};
	if (!has_plausible_size(snapshot)) {
		graph->nodes = 0;
		graph->is_damaged = true;
	}
	struct builder builder = {graph, snapshot,
	                          root_names_new(graph, process, snapshot, sources, symbols),
	                          .root_edges = root_edges, .pushed = pushed};
	builder.labels = labels_read(graph, snapshot, builder.names);
	add_variables(&builder);
	read_part(&builder, HEAP_ROOTS, read_roots);
	root_names_finish(builder.names);
	add_second_of_collector(&builder);
	const bool has_room = allocate(&builder);
	if (has_room) {
		read_part(&builder, HEAP_OBJECTS, read_objects);
		read_part(&builder, HEAP_EDGES, read_edges);
		add_root_edges(&builder);
		spare_read(graph, snapshot, symbols);
	}
	labels_clear(&builder.labels);
	return has_room && (!process->sample || weigh_objects(graph, snapshot));
}

struct word heap_graph_word(const struct heap_graph *graph, struct view source, uint64_t offset,
                            const struct shape *likely)
{
	const uint64_t index = offset / HEAP_WORD;
	if (index < FIRST_LABEL)
		return view_word(source, offset, likely);
	return (struct word){WORD_POINTER, g_strdup(graph->labels->pdata[index - FIRST_LABEL]),
	                     NULL, false};
}

void heap_graph_clear(struct heap_graph *graph)
{
	g_array_unref(graph->roots);
	g_ptr_array_unref(graph->labels);
	large_array_free(graph->sites);
	large_array_free(graph->sizes);
	large_array_free(graph->weights);
	large_array_free(graph->firsts);
	large_array_free(graph->targets);
	large_array_free(graph->words);
	large_array_free(graph->containers);
}
