/*
 * Exports one snapshot of the heap in the format of Chrome's DevTools.
 *
 * The file is JSON with a flat array of numbers for the nodes, one for the edges, and a table of
 * strings. A node's edges follow those of the node before it. The first node is the root of all,
 * and its children are the program's roots. The text is written as it is made, so only the graph
 * and the distinct strings are held in memory.
 */
#include "export.h"
#include "heap/answer.h"
#include "heap/holder_names.h"
#include "heap/large_array.h"
#include "heap/walk.h"
#include "names/names.h"
#include "text/text.h"

/* The indices of the types that gclife uses, in the lists that readers expect. */
enum node_type { NODE_HIDDEN = 0, NODE_OBJECT = 3, NODE_SYNTHETIC = 9 };
enum edge_type { EDGE_ELEMENT = 1, EDGE_PROPERTY = 2, EDGE_WEAK = 6 };
enum { NODE_FIELDS = 7, DRAIN_BYTES = 1 << 16 };

static const char meta[] =
        "{\"node_fields\":[\"type\",\"name\",\"id\",\"self_size\",\"edge_count\",\"trace_node_id\","
        "\"detachedness\"],\n"
        "\"node_types\":[[\"hidden\",\"array\",\"string\",\"object\",\"code\",\"closure\","
        "\"regexp\",\"number\",\"native\",\"synthetic\",\"concatenated string\",\"sliced string\","
        "\"symbol\",\"bigint\",\"object shape\"],\"string\",\"number\",\"number\",\"number\","
        "\"number\",\"number\"],\n"
        "\"edge_fields\":[\"type\",\"name_or_index\",\"to_node\"],\n"
        "\"edge_types\":[[\"context\",\"element\",\"property\",\"internal\",\"hidden\","
        "\"shortcut\",\"weak\"],\"string_or_number\",\"node\"],\n"
        "\"trace_function_info_fields\":[\"function_id\",\"name\",\"script_name\",\"script_id\","
        "\"line\",\"column\"],\n"
        "\"trace_node_fields\":[\"id\",\"function_info_index\",\"count\",\"size\",\"children\"],\n"
        "\"sample_fields\":[\"timestamp_us\",\"last_assigned_id\"],\n"
        "\"location_fields\":[\"object_index\",\"script_id\",\"line\",\"column\"]}";

/* What is known of all the edges from one word of one kind of object to another kind. */
struct link {
	uint64_t offset;
	uint32_t from, to; /* the states of the two ends' arrivals */
	uint32_t name;     /* in the strings; 0 if the word has no name but its index */
};

struct writer {
	struct exporter *exporter;
	const struct why *why;
	GString *out;
	const char *separator; /* goes before the next item of the current array */
	struct heap_graph graph;
	struct owners *owners;
	struct walked walked;
	uint32_t *places; /* of each vertex among the file's nodes; 0 if it is left out */
	GPtrArray *strings;
	GHashTable *string_numbers, *links;
};

static uint32_t string_number(struct writer *writer, const char *text)
{
	void *number;
	if (g_hash_table_lookup_extended(writer->string_numbers, text, NULL, &number))
		return GPOINTER_TO_UINT(number);
	char *copy = g_strdup(text);
	g_hash_table_insert(writer->string_numbers, copy, GUINT_TO_POINTER(writer->strings->len));
	g_ptr_array_add(writer->strings, copy);
	return writer->strings->len - 1;
}

/* A reader's every view shows names, so each name says if the figures beside it are partial. */
static uint32_t name_number(struct writer *writer, const char *name)
{
	g_autofree char *marked =
	        g_strconcat(writer->why->problems->len ? "[INCOMPLETE] " : "", name, NULL);
	return string_number(writer, marked);
}

static void start_array(struct writer *writer, const char *key)
{
	g_string_append_printf(writer->out, ",\n\"%s\":[", key);
	writer->separator = "";
}

static void start_item(struct writer *writer)
{
	if (writer->out->len >= DRAIN_BYTES)
		export_drain(writer->exporter, writer->out);
	g_string_append(writer->out, writer->separator);
	writer->separator = ",\n";
}

/* This avoids printf, which would take most of the time for a large heap. */
static void put_numbers(struct writer *writer, const uint64_t *numbers, size_t count)
{
	char text[NODE_FIELDS * sizeof "18446744073709551615"], *at = text + sizeof text;
	while (count--) {
		uint64_t number = numbers[count];
		do
			*--at = (char)('0' + number % 10);
		while (number /= 10);
		*--at = ',';
	}
	start_item(writer);
	g_string_append_len(writer->out, at + 1, text + sizeof text - at - 1);
}

/* V8 gives its objects odd ids. */
static void put_node(struct writer *writer, enum node_type type, uint32_t name, uint64_t place,
                     uint64_t size, uint64_t edges)
{
	put_numbers(writer, (uint64_t[NODE_FIELDS]){type, name, 2 * place + 1, size, edges},
	            NODE_FIELDS);
}

static void put_edge(struct writer *writer, enum edge_type type, uint64_t name, uint64_t place)
{
	put_numbers(writer, (uint64_t[]){type, name, place * NODE_FIELDS}, 3);
}

static uint32_t edges_of(const struct heap_graph *graph, uint32_t vertex)
{
	return graph->firsts[vertex + 1] - graph->firsts[vertex];
}

static const struct root *root_at(const struct heap_graph *graph, uint32_t vertex)
{
	return &g_array_index(graph->roots, struct root, vertex - graph->nodes);
}

struct totals {
	uint64_t nodes, edges, roots;
};

/*
 * The first node comes first, and then a node for each problem. The vertices that no root reaches
 * are left out, and so are the roots that point to nothing.
 */
static struct totals assign_places(struct writer *writer)
{
	const struct heap_graph *graph = &writer->graph;
	const unsigned problems = writer->why->problems->len;
	struct totals totals = {1 + problems, problems, problems};
	for (uint32_t vertex = 0; vertex < graph->vertices; vertex++) {
		const bool is_root = vertex >= graph->nodes;
		if (!(is_root ? edges_of(graph, vertex) : writer->walked.arrival_of[vertex]))
			continue;
		writer->places[vertex] = (uint32_t)totals.nodes++;
		totals.edges += edges_of(graph, vertex) + is_root;
		totals.roots += is_root;
	}
	return totals;
}

static void put_nodes(struct writer *writer, const struct snapshot *snapshot, struct totals totals)
{
	const struct heap_graph *graph = &writer->graph;
	g_autofree uint32_t *names = g_new(uint32_t, snapshot->sites->len + 1);
	names[0] = string_number(writer, "(untracked)");
	for (unsigned i = 0; i < snapshot->sites->len; i++)
		names[i + 1] = name_number(
		        writer, names_type(writer->why->symbols, snapshot->sites->pdata[i]));
	start_array(writer, "nodes");
	put_node(writer, NODE_SYNTHETIC, 0, 0, 0, totals.roots);
	for (unsigned i = 0; i < writer->why->problems->len; i++)
		put_node(writer, NODE_SYNTHETIC,
		         name_number(writer, writer->why->problems->pdata[i]), i + 1, 0, 0);
	for (uint32_t vertex = 0; vertex < graph->vertices; vertex++) {
		const uint32_t place = writer->places[vertex], edges = edges_of(graph, vertex);
		if (!place)
			continue;
		if (vertex >= graph->nodes)
			put_node(writer, NODE_OBJECT,
			         name_number(writer, root_at(graph, vertex)->name), place, 0,
			         edges);
		else if (heap_graph_counts(graph, vertex))
			put_node(writer, NODE_OBJECT, names[graph->sites[vertex] / 2], place,
			         graph->sizes[vertex], edges);
		else
			put_node(writer, NODE_HIDDEN, names[0], place, 0, edges);
	}
	g_string_append_c(writer->out, ']');
}

static guint link_hash(const void *data)
{
	const struct link *link = data;
	return ((guint)link->offset * 31 + link->from) * 1021 + link->to;
}

static gboolean link_equal(const void *left, const void *right)
{
	const struct link *a = left, *b = right;
	return a->offset == b->offset && a->from == b->from && a->to == b->to;
}

/* Returns the number of the string that names an edge's field, or 0 if it has no name. */
static uint32_t field_of(struct writer *writer, uint32_t source, uint32_t edge)
{
	const struct heap_graph *graph = &writer->graph;
	const struct arrival *from = walked_arrival(&writer->walked, source),
	                     *to = walked_arrival(&writer->walked, graph->targets[edge]);
	if (!from->view.shape && graph->words[edge] / 2 < FIRST_LABEL)
		return 0;
	struct link link = {heap_graph_offset(graph, edge, from->view), from->state, to->state, 0};
	const struct link *known = g_hash_table_lookup(writer->links, &link);
	if (known)
		return known->name;
	const struct word word = heap_graph_word(graph, from->view, link.offset, to->view.shape);
	g_autofree char *field = word.name,
	                *name = word.kind == WORD_NUMBER
	                                ? g_strconcat(field ? field : "a word", " (suspect)", NULL)
	                                : g_strdup(field);
	if (name && strcmp(name, "[]") != 0)
		link.name = string_number(writer, name);
	g_hash_table_add(writer->links, g_memdup2(&link, sizeof link));
	return link.name;
}

/*
 * An edge that gclife's holders do not count, such as one from a stack into a variable's data, is
 * written as weak. A reader then finds the same retained sizes as gclife holders.
 */
static void put_edges_of(struct writer *writer, uint32_t source)
{
	const struct heap_graph *graph = &writer->graph;
	for (uint32_t edge = graph->firsts[source]; edge < graph->firsts[source + 1]; edge++) {
		const uint32_t target = graph->targets[edge], place = writer->places[target],
		               field = field_of(writer, source, edge);
		if (!owners_edge_retains(writer->owners, source, target))
			put_edge(writer, EDGE_WEAK,
			         field ? field : string_number(writer, "(in passing)"), place);
		else if (graph->containers && graph->containers[edge])
			put_edge(writer, EDGE_PROPERTY, string_number(writer, "(spare capacity)"),
			         place);
		else if (field)
			put_edge(writer, EDGE_PROPERTY, field, place);
		else
			put_edge(writer, EDGE_ELEMENT, graph->words[edge] / 2, place);
	}
}

static void put_edges(struct writer *writer)
{
	const struct heap_graph *graph = &writer->graph;
	start_array(writer, "edges");
	for (unsigned i = 0; i < writer->why->problems->len; i++)
		put_edge(writer, EDGE_PROPERTY, string_number(writer, "problem"), i + 1);
	for (uint32_t vertex = graph->nodes; vertex < graph->vertices; vertex++)
		if (writer->places[vertex])
			put_edge(writer, EDGE_PROPERTY,
			         string_number(writer,
			                       root_kind_names[root_at(graph, vertex)->kind]),
			         writer->places[vertex]);
	for (uint32_t vertex = 0; vertex < graph->vertices; vertex++)
		if (writer->places[vertex])
			put_edges_of(writer, vertex);
	g_string_append_c(writer->out, ']');
}

/* The strings are in ASCII, because some readers decode the file in pieces. */
static void put_strings(struct writer *writer)
{
	start_array(writer, "strings");
	FOR_EACH (const char, text, writer->strings) {
		g_autofree char *valid = g_utf8_make_valid(text, -1);
		json_t *string = json_string(valid);
		char *dumped = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
		start_item(writer);
		text_append_json(writer->out, dumped, strlen(dumped));
		free(dumped);
		json_decref(string);
	}
	g_string_append(writer->out, "]}\n");
}

static void put_all(struct writer *writer, const struct snapshot *snapshot)
{
	const struct totals totals = assign_places(writer);
	string_number(writer, "");
	g_string_append_printf(writer->out,
	                       "{\"snapshot\":{\"meta\":%s,\n\"node_count\":%" G_GUINT64_FORMAT
	                       ",\"edge_count\":%" G_GUINT64_FORMAT ",\"trace_function_count\":0}",
	                       meta, totals.nodes, totals.edges);
	put_nodes(writer, snapshot, totals);
	put_edges(writer);
	g_string_append(writer->out, ",\n\"trace_function_infos\":[],\n\"trace_tree\":[],\n"
	                             "\"samples\":[],\n\"locations\":[]");
	put_strings(writer);
}

static void write_heapsnapshot(struct exporter *exporter, GString *out)
{
	const struct why *why = exporter->why;
	const struct chosen *chosen = why->chosen->pdata[0];
	g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) string_numbers = g_hash_table_new(g_str_hash, g_str_equal),
	                      links = g_hash_table_new_full(link_hash, link_equal, g_free, NULL);
	struct writer writer = {
	        exporter,      why, out, .strings = strings, .string_numbers = string_numbers,
	        .links = links};
	struct sources *sources = sources_new(why->symbols);
	struct steps steps = steps_new();
	/* why_new() has read the same graph, so it fits. */
	if (!heap_graph_read(&writer.graph, chosen->process, chosen->snapshot, sources,
	                     why->symbols))
		g_error("out of memory");
	writer.owners = owners_new(&writer.graph);
	writer.walked = walk_graph(
	        &steps, &writer.graph,
	        &(struct walk_input){chosen->process, chosen->snapshot, why->symbols, sources,
	                             .owners = writer.owners, .needs_no_paths = true});
	writer.places = large_array_new(writer.graph.vertices, sizeof *writer.places);
	put_all(&writer, chosen->snapshot);
	large_array_free(writer.places);
	walked_clear(&writer.walked);
	owners_free(writer.owners);
	heap_graph_clear(&writer.graph);
	steps_clear(&steps);
	sources_free(sources);
}

/* The format holds one heap. Returns the process whose snapshot has most bytes, or null. */
static const struct process *choose_process(struct exporter *exporter)
{
	const struct process *best = NULL;
	uint64_t most = 0;
	unsigned candidates = 0;
	FOR_EACH (const struct process, process, exporter->model->processes) {
		const struct snapshot *snapshot =
		        exporter->choice.pid && exporter->choice.pid != process->pid
		                ? NULL
		                : choice_make(process, &exporter->choice, NULL,
		                              exporter->report->symbols)
		                          .snapshot;
		uint64_t bytes = 0;
		for (unsigned i = 0; snapshot && i < snapshot->site_bytes->len; i++)
			bytes += g_array_index(snapshot->site_bytes, uint64_t, i);
		candidates += snapshot != NULL;
		if (snapshot && bytes >= most) {
			best = process;
			most = bytes;
		}
	}
	if (candidates > 1)
		model_say(exporter->model->notes,
		          "%u processes have such a snapshot, and the file holds only the largest, "
		          "of "
		          "process %d (%s). --pid chooses another.",
		          candidates, best->pid, best->program);
	return best;
}

static bool choose_snapshot(struct exporter *exporter, GError **error)
{
	struct why_choice choice = exporter->choice;
	choice.process = choose_process(exporter);
	choice.needs_no_retained = choice.needs_no_paths = true;
	exporter->why = why_new(exporter->model, &choice, exporter->report->symbols, error);
	if (!exporter->why)
		return false;
	/* The file has a node for each object, so its figures cannot be scaled up. */
	if (choice.process && choice.process->sample)
		model_say(exporter->why->problems,
		          "The snapshot of process %d (%s) has types and sizes only for the "
		          "objects that "
		          "were sampled, and counts only those. Record without --sample for whole "
		          "figures.",
		          choice.process->pid, choice.process->program);
	/* The command prints the model's problems. */
	FOR_EACH (const char, problem, exporter->why->problems)
		model_say(exporter->model->problems, "%s", problem);
	return true;
}

static void prepare_heapsnapshot(G_GNUC_UNUSED struct exporter *exporter,
                                 struct interests *interests)
{
	interests->heap = true;
}

const struct format heapsnapshot_format = {"heapsnapshot", prepare_heapsnapshot, write_heapsnapshot,
                                           choose_snapshot};
