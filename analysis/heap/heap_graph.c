#include "heap_graph.h"

/* In a file without symbols each word is a root of its own, up to this many. */
enum { MAX_NAMELESS = 1000 };

struct root_edge {
	uint32_t root, target, word;
};

struct builder {
	struct heap_graph *graph;
	const struct process *process;
	const struct snapshot *snapshot;
	struct sources *sources;
	GHashTable *root_numbers; /* from 1, by variable or else by name */
	GHashTable *thread_names;
	GArray *root_edges;
	unsigned nameless;
	uint32_t edges, next_vertex;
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

static void read_threads(struct builder *builder, struct cursor *in)
{
	while (cursor_has_more(in)) {
		const uint64_t thread = cursor_take(in), length = cursor_take(in);
		if ((in->failed |= length > (uint64_t)(in->end - in->at)))
			return;
		g_hash_table_insert(builder->thread_names, GSIZE_TO_POINTER(thread),
		                    g_strndup((const char *)in->at, length));
		in->at += length;
	}
}

static uint32_t add_root(struct builder *builder, const void *key, struct root root)
{
	g_array_append_val(builder->graph->roots, root);
	g_hash_table_insert(builder->root_numbers, (void *)key,
	                    GUINT_TO_POINTER(builder->graph->roots->len));
	return builder->graph->roots->len;
}

static uint32_t root_named(struct builder *builder, enum root_kind kind, const char *text)
{
	const char *name = model_text(builder->process->model, text);
	const uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(builder->root_numbers, name));
	return known ? known : add_root(builder, name, (struct root){kind, name, NULL});
}

static uint32_t root_of_stack(struct builder *builder, uint64_t thread)
{
	const char *own = g_hash_table_lookup(builder->thread_names, GSIZE_TO_POINTER(thread));
	g_autofree char *name =
	        thread == (uint64_t)builder->process->pid
	                ? g_strdup("stack of the main thread")
	                : g_strdup_printf("stack of thread %" G_GUINT64_FORMAT " (%s)", thread,
	                                  own ? own : "?");
	return root_named(builder, ROOT_STACK, name);
}

/* Among the modules of that time, the latest first. */
static struct frame frame_of(const struct builder *builder, uint64_t address)
{
	for (unsigned i = builder->snapshot->modules; i-- > 0;) {
		const struct module *module = builder->process->modules->pdata[i];
		if (address >= module->start && address < module->end)
			return (struct frame){module, address - module->bias};
	}
	return (struct frame){NULL, address};
}

static uint32_t root_of_nameless(struct builder *builder, struct frame frame)
{
	const char *file = basename(frame.module->path);
	g_autofree char *name =
	        builder->nameless++ < MAX_NAMELESS
	                ? g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", file, frame.address)
	                : g_strdup_printf("other static data of %s", file);
	return root_named(builder, ROOT_GLOBAL, name);
}

static uint32_t root_of_address(struct builder *builder, uint64_t address, uint64_t *offset)
{
	const struct frame frame = frame_of(builder, address);
	const struct variable *variable = sources_variable(builder->sources, frame);
	if (!frame.module)
		return root_named(builder, ROOT_REGISTERED, "memory given to GC_add_roots");
	if (!variable)
		return root_of_nameless(builder, frame);
	const uint32_t known =
	        GPOINTER_TO_UINT(g_hash_table_lookup(builder->root_numbers, variable));
	*offset = frame.address - variable->start;
	return known ? known
	             : add_root(builder, variable,
	                        (struct root){ROOT_GLOBAL,
	                                      sources_variable_name(builder->sources, variable),
	                                      sources_variable_shape(builder->sources, frame.module,
	                                                             variable)});
}

static uint32_t root_of(struct builder *builder, uint64_t kind, uint64_t where, uint64_t *offset)
{
	switch (kind) {
	case HEAP_ROOT_STATIC:
		return root_of_address(builder, where, offset);
	case HEAP_ROOT_UNCOLLECTABLE:
		return root_named(builder, ROOT_UNCOLLECTABLE, "uncollectable objects");
	case HEAP_ROOT_STACK:
		return root_of_stack(builder, where);
	case HEAP_ROOT_PUSHED:
		return root_named(builder, ROOT_REGISTERED, "roots that the program pushes");
	case HEAP_ROOT_CYCLE:
		return root_named(builder, ROOT_CYCLE, "a finalizer cycle");
	default:
		return root_named(builder, ROOT_COLLECTOR, "libgc's own data");
	}
}

static uint32_t word_code(uint64_t word, bool interior)
{
	return (uint32_t)MIN(word, UINT32_MAX / 2) * 2 + interior;
}

static void read_roots(struct builder *builder, struct cursor *in)
{
	uint64_t last_kind = UINT64_MAX, last_where = 0, offset = 0;
	for (uint32_t root = 0; cursor_has_more(in);) {
		const uint64_t kind = cursor_take(in), where = cursor_take(in),
		               target = cursor_take(in);
		if ((in->failed |= target / 2 >= builder->graph->nodes))
			return;
		if (!root || kind != last_kind || where != last_where) {
			offset = 0;
			root = root_of(builder, kind, where, &offset);
		}
		const struct root_edge edge = {root - 1, (uint32_t)(target / 2),
		                               word_code(offset / HEAP_WORD, target % 2)};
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
		add_edge(builder, (uint32_t)source, (uint32_t)target,
		         word_code(word, head & HEAP_EDGE_INTERIOR));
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

static int by_root(const void *left, const void *right)
{
	const struct root_edge *a = left, *b = right;
	return (a->root > b->root) - (a->root < b->root);
}

static void add_root_edges(struct builder *builder)
{
	struct heap_graph *graph = builder->graph;
	g_array_sort(builder->root_edges, by_root);
	for (unsigned i = 0; i < builder->root_edges->len; i++) {
		const struct root_edge *edge =
		        &g_array_index(builder->root_edges, struct root_edge, i);
		add_edge(builder, graph->nodes + edge->root, edge->target, edge->word);
	}
	while (builder->next_vertex <= graph->vertices)
		graph->firsts[builder->next_vertex++] = builder->edges;
}

/* An edge takes two bytes at least. Pages that stay untouched cost nothing. */
static bool allocate(struct builder *builder)
{
	struct heap_graph *graph = builder->graph;
	const size_t edges = bytes_of(builder->snapshot, HEAP_EDGES) / 2 +
	                     builder->root_edges->len + graph->nodes + 1;
	graph->vertices = graph->nodes + graph->roots->len;
	return edges < UINT32_MAX && (graph->sites = g_try_new0(uint32_t, graph->vertices)) &&
	       (graph->sizes = g_try_new0(uint64_t, graph->vertices)) &&
	       (graph->firsts = g_try_new(uint32_t, graph->vertices + 1)) &&
	       (graph->targets = g_try_new(uint32_t, edges)) &&
	       (graph->words = g_try_new0(uint32_t, edges));
}

bool heap_graph_read(struct heap_graph *graph, const struct process *process,
                     const struct snapshot *snapshot, struct sources *sources)
{
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GArray) root_edges = g_array_new(FALSE, FALSE, sizeof(struct root_edge));
	struct builder builder = {graph,   process,    snapshot, sources, numbers,
	                          threads, root_edges, 0,        0,       0};
	*graph = (struct heap_graph){.nodes = snapshot->nodes,
	                             .roots = g_array_new(FALSE, FALSE, sizeof(struct root))};
	read_part(&builder, HEAP_THREADS, read_threads);
	read_part(&builder, HEAP_ROOTS, read_roots);
	root_named(&builder, ROOT_UNKNOWN, "an unknown root");
	if (!allocate(&builder))
		return false;
	read_part(&builder, HEAP_OBJECTS, read_objects);
	read_part(&builder, HEAP_EDGES, read_edges);
	add_root_edges(&builder);
	return true;
}

void heap_graph_clear(struct heap_graph *graph)
{
	g_array_unref(graph->roots);
	g_free(graph->sites);
	g_free(graph->sizes);
	g_free(graph->firsts);
	g_free(graph->targets);
	g_free(graph->words);
}
