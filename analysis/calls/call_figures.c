/* The figures of calls, by function and by path. */
#include "calls.h"

struct call_node *node_new(struct call_book *book, const struct traced_function *function)
{
	struct call_node *node = g_new0(struct call_node, 1);
	node->function = function;
	g_ptr_array_add(book->nodes, node);
	return node;
}

struct call_node *node_child(struct call_book *book, struct call_node *parent,
                             const struct traced_function *function)
{
	if (!parent->children)
		parent->children = g_hash_table_new(NULL, NULL);
	struct call_node *child = g_hash_table_lookup(parent->children, function);
	if (!child)
		g_hash_table_insert(parent->children, (void *)function,
		                    child = node_new(book, function));
	return child;
}

struct call_figures *thread_figures(struct call_thread *thread,
                                    const struct traced_function *function)
{
	struct call_figures *figures = g_hash_table_lookup(thread->figures, function->first);
	if (!figures)
		g_hash_table_insert(thread->figures, (void *)function->first,
		                    figures = g_new0(struct call_figures, 1));
	return figures;
}

void measured_add(struct measured *sum, const struct measured *more)
{
	sum->calls += more->calls;
	for (size_t i = 0; i < COST_PARTS; i++) {
		sum->own.of[i] += more->own.of[i];
		sum->total.of[i] += more->total.of[i];
	}
}
