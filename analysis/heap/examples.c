#include "examples.h"

#include "example_text.h"
#include "languages/languages.h"
#include "names/names.h"

enum { MOST_EXAMPLES = 3, LONGEST_EXAMPLE = 240 };

/* step->examples is an array of these, the best first. */
struct kept {
	char *text;
	unsigned missing;
};

bool examples_exist(const struct snapshot *snapshot)
{
	return snapshot->parts[HEAP_VALUES]->len;
}

/* The snapshot has the whole slot, but what lies beyond the size that was asked for is stale. */
static void read_piece(GArray *pieces, struct cursor *in, const struct heap_graph *graph,
                       const struct walk_input *input)
{
	const uint64_t node = cursor_take(in), address = cursor_take(in), size = cursor_take(in),
	               length = cursor_take(in);
	if ((in->failed |= node > graph->nodes || length > HEAP_VALUE_BYTES ||
	                   length > (uint64_t)(in->end - in->at)))
		return;
	struct piece piece = {
	        address, size, in->at, (uint32_t)length, node ? (uint32_t)node - 1 : NO_NODE, NULL};
	const uint32_t number = node ? graph->sites[piece.node] / 2 : 0;
	if (number) {
		const struct site *site = input->snapshot->sites->pdata[number - 1];
		piece.type = *site->type ? names_type(input->symbols, site) : NULL;
		piece.size = MIN(size, graph->sizes[piece.node]);
	}
	piece.length = (uint32_t)MIN(length, piece.size);
	if (piece.size)
		g_array_append_val(pieces, piece);
	in->at += length;
}

static int by_address(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;
	return (a->address > b->address) - (a->address < b->address);
}

static void clear_kept(void *kept)
{
	g_free(((struct kept *)kept)->text);
}

static const struct kept *kept_at(const struct step *step, unsigned index)
{
	return &g_array_index(step->examples, struct kept, index);
}

static bool has_enough(const struct step *step)
{
	return step->examples && step->examples->len == MOST_EXAMPLES &&
	       !kept_at(step, MOST_EXAMPLES - 1)->missing;
}

/* The examples that lack least are kept. */
static void keep(struct step *step, const struct example *example)
{
	if (!step->examples) {
		step->examples = g_array_new(FALSE, FALSE, sizeof(struct kept));
		g_array_set_clear_func(step->examples, clear_kept);
	}
	unsigned place = 0;
	for (unsigned i = 0; i < step->examples->len; i++) {
		if (strcmp(kept_at(step, i)->text, example->text->str) == 0)
			return;
		place += kept_at(step, i)->missing <= example->missing;
	}
	g_array_insert_vals(step->examples, place,
	                    &(struct kept){g_strdup(example->text->str), example->missing}, 1);
	if (step->examples->len > MOST_EXAMPLES)
		g_array_remove_index(step->examples, MOST_EXAMPLES);
}

static void cut_to_length(GString *text)
{
	if (text->len <= LONGEST_EXAMPLE)
		return;
	const char *end = g_utf8_find_prev_char(text->str, text->str + LONGEST_EXAMPLE - 2);
	g_string_append(g_string_truncate(text, (size_t)(end - text->str)), "...");
}

void examples_find(struct heap_graph *graph, const struct walked *walked,
                   const struct walk_input *input)
{
	g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(struct piece));
	g_autoptr(GString) text = g_string_new(NULL);
	const struct language *language = language_of_process(input->process);
	FOR_EACH (GBytes, bytes, input->snapshot->parts[HEAP_VALUES]) {
		struct cursor in = cursor_on(bytes);
		while (cursor_has_more(&in))
			read_piece(pieces, &in, graph, input);
		graph->is_damaged |= in.failed;
	}
	g_array_sort(pieces, by_address);
	FOR_EACH_ITEM (const struct piece, piece, pieces) {
		struct step *step = heap_graph_counts(graph, piece->node)
		                            ? walked_arrival(walked, piece->node)->step
		                            : NULL;
		if (!step || has_enough(step))
			continue;
		struct example example = {pieces, g_string_truncate(text, 0), 0};
		example_text_append(&example, piece, walked, language);
		cut_to_length(text);
		keep(step, &example);
	}
}

json_t *examples_json(const struct step *step)
{
	json_t *array = json_array();
	for (unsigned i = 0; step->examples && i < step->examples->len; i++)
		json_array_append_new(array, json_string(kept_at(step, i)->text));
	return array;
}

void examples_append(GString *text, const struct step *step)
{
	if (!step->examples)
		g_string_append(text, "   The snapshot has the contents of none of these.\n");
	for (unsigned i = 0; step->examples && i < step->examples->len; i++)
		g_string_append_printf(text, "%16s %s\n",
		                       i ? "" : "   For example: ", kept_at(step, i)->text);
}
