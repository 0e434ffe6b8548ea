#include "labels.h"

struct reading {
	struct labels labels;
	struct heap_graph *graph;
	struct root_names *names;
	GHashTable *numbers; /* of the fields' names, from 1 */
};

static uint32_t number_of(struct reading *reading, const char *name)
{
	GPtrArray *all = reading->graph->labels;
	if (!g_hash_table_contains(reading->numbers, name)) {
		g_ptr_array_add(all, g_strdup(name));
		g_hash_table_insert(reading->numbers, all->pdata[all->len - 1],
		                    GUINT_TO_POINTER(all->len));
	}
	return GPOINTER_TO_UINT(g_hash_table_lookup(reading->numbers, name)) - 1;
}

/* A variable that several modules share keeps its first name. */
static void read_one(struct reading *reading, struct cursor *in)
{
	struct labels *labels = &reading->labels;
	const uint64_t node = cursor_take(in), word = cursor_take(in), length = cursor_take(in);
	if ((in->failed |= node >= reading->graph->nodes || length > (uint64_t)(in->end - in->at)))
		return;
	g_autofree char *name = g_strndup((const char *)in->at, length);
	in->at += length;
	if (!labels->flags)
		labels->flags = g_new0(uint8_t, reading->graph->nodes);
	const unsigned flag = !word                         ? LABELS_IS_VARIABLE
	                      : word == HEAP_LABEL_BOUND    ? LABELS_IS_BOUND
	                      : word == HEAP_LABEL_BINDINGS ? LABELS_HAS_BINDINGS
	                                                    : LABELS_HAS_FIELDS;
	if (flag == LABELS_HAS_FIELDS)
		g_array_append_vals(labels->fields,
		                    &(struct label){(uint32_t)node, (uint32_t)(word - 1),
		                                    number_of(reading, name)},
		                    1);
	else if (flag != LABELS_HAS_BINDINGS && !labels_say(labels, node, LABELS_IS_VARIABLE))
		g_array_append_vals(labels->variables,
		                    &(struct label){(uint32_t)node, 0,
		                                    root_names_variable(reading->names, name)},
		                    1);
	labels->flags[node] |= (uint8_t)flag;
}

static int by_place(const void *left, const void *right)
{
	const struct label *a = left, *b = right;
	const uint64_t first = (uint64_t)a->node << 32 | a->word,
	               second = (uint64_t)b->node << 32 | b->word;
	return (first > second) - (first < second);
}

struct labels labels_read(struct heap_graph *graph, const struct snapshot *snapshot,
                          struct root_names *names)
{
	g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
	struct reading reading = {{g_array_new(FALSE, FALSE, sizeof(struct label)),
	                           g_array_new(FALSE, FALSE, sizeof(struct label)), NULL},
	                          graph,
	                          names,
	                          numbers};
	FOR_EACH (GBytes, bytes, snapshot->parts[HEAP_LABELS]) {
		struct cursor in = cursor_on(bytes);
		while (cursor_has_more(&in))
			read_one(&reading, &in);
		graph->is_damaged |= in.failed;
	}
	g_array_sort(reading.labels.fields, by_place);
	return reading.labels;
}

void labels_clear(struct labels *labels)
{
	g_array_unref(labels->variables);
	g_array_unref(labels->fields);
	g_free(labels->flags);
}

uint64_t labels_word(const struct labels *labels, uint32_t node, uint64_t word)
{
	const struct label wanted = {node, (uint32_t)word, 0}, *label = NULL;
	if (labels_say(labels, node, LABELS_HAS_FIELDS))
		label = bsearch(&wanted, labels->fields->data, labels->fields->len, sizeof wanted,
		                by_place);
	return label ? FIRST_LABEL + (uint64_t)label->number : MIN(word, FIRST_LABEL - 1);
}
