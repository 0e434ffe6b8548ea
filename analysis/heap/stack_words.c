#include "stack_words.h"

int stack_words_compare(const void *left, const void *right)
{
	const struct stack_word *a = left, *b = right;
	if (a->is_second != b->is_second)
		return a->is_second - b->is_second;
	if (a->is_part != b->is_part)
		return a->is_part - b->is_part;
	if (a->outermost != b->outermost)
		return a->outermost > b->outermost ? -1 : 1;
	return b->is_rare - a->is_rare;
}

GArray *stack_words_in_order(const struct heap_graph *graph, struct site_table *sites,
                             const bool *is_held)
{
	GArray *words = g_array_new(FALSE, FALSE, sizeof(struct stack_word));
	for (uint32_t source = graph->nodes; source < graph->vertices; source++) {
		const struct root *root =
		        &g_array_index(graph->roots, struct root, source - graph->nodes);
		for (uint32_t edge = graph->firsts[source];
		     root->kind == ROOT_STACK && edge < graph->firsts[source + 1]; edge++) {
			const uint32_t node = graph->targets[edge];
			const struct site_facts *facts =
			        site_table_find(sites, graph->sites[node] / 2);
			const struct stack_word word = {
			        source,          edge,
			        root->is_second, is_held[node] && facts->is_array,
			        root->outermost, facts->is_rare};
			g_array_append_val(words, word);
		}
	}
	g_array_sort(words, stack_words_compare);
	return words;
}
