#include "call_table.h"

#include "call_stack.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_name(const struct traced_function *a, const struct traced_function *b)
{
	int order = strcmp(a->module, b->module);
	order = order ? order : strcmp(a->name, b->name);
	order = order ? order : strcmp(a->file, b->file);
	return order ? order : ORDER(a->line, b->line);
}

static int most_own_first(const void *left, const void *right)
{
	const struct call_row *a = left, *b = right;
	int order = ORDER(b->measured.own.of[COST_WALL], a->measured.own.of[COST_WALL]);
	order = order ? order : ORDER(b->calls, a->calls);
	return order ? order : by_name(a->function, b->function);
}

static int least_total_first(const void *left, const void *right)
{
	const struct call_node *a = left, *b = right;
	const int order = ORDER(a->traced.total.of[COST_WALL], b->traced.total.of[COST_WALL]);
	return order ? order : by_name(b->function, a->function);
}

static int by_id(const void *left, const void *right)
{
	return ORDER(((const struct call_thread *)left)->id,
	             ((const struct call_thread *)right)->id);
}

/*
 * Chooses between two measurements of one function: the one with more calls, or else the one that
 * measured more of its callees.
 */
static const struct measured *better(const struct measured *a, const struct measured *b)
{
	if (a->calls != b->calls)
		return a->calls > b->calls ? a : b;
	return a->own.of[COST_WALL] <= b->own.of[COST_WALL] ? a : b;
}

/* Several kinds of breakpoint on a function see the same calls, which count once. */
static void add_figures(struct call_row *row, const struct call_figures *figures)
{
	struct measured measured = *better(&figures->timed, &figures->traced);
	for (size_t i = COST_COUNTERS; i < COST_PARTS; i++) {
		measured.own.of[i] = figures->traced.own.of[i];
		measured.total.of[i] = figures->traced.total.of[i];
	}
	row->lacks_counters |= measured.calls != figures->traced.calls;
	row->calls += MAX(figures->counted, measured.calls + figures->missed);
	row->counted += figures->counted;
	row->timed += figures->timed.calls;
	row->traced += figures->traced.calls;
	row->unwound += figures->unwound;
	measured_add(&row->measured, &measured);
}

static void gather(GHashTable *rows, const struct call_thread *thread,
                   const struct call_thread *shown)
{
	GHashTableIter each;
	void *function, *figures;
	for (g_hash_table_iter_init(&each, thread->figures);
	     g_hash_table_iter_next(&each, &function, &figures);) {
		struct call_row *row = g_hash_table_lookup(rows, function);
		if (!row)
			g_hash_table_insert(rows, function,
			                    row = g_memdup2(&(struct call_row){.function = function,
			                                                       .thread = shown},
			                                    sizeof *row));
		add_figures(row, figures);
	}
}

static void append_rows(struct call_table *table, GHashTable *rows)
{
	g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_values(rows), most_own_first);
	for (const GList *item = sorted; item; item = item->next)
		if (((const struct call_row *)item->data)->calls)
			g_array_append_vals(table->rows, item->data, 1);
	g_hash_table_remove_all(rows);
}

static void append_tree(struct call_table *table, const struct call_node *root,
                        const struct call_thread *shown)
{
	struct visit {
		const struct call_node *node;
		unsigned level;
	};
	g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(struct visit));
	for (g_array_append_vals(waiting, &(struct visit){root, 0}, 1); waiting->len;) {
		const struct visit visit = g_array_index(waiting, struct visit, waiting->len - 1);
		const struct call_node *node = visit.node;
		g_array_set_size(waiting, waiting->len - 1);
		if (visit.level)
			g_array_append_vals(table->tree,
			                    &(struct call_row){.function = node->function,
			                                       .thread = shown,
			                                       .calls = node->traced.calls,
			                                       .measured = node->traced,
			                                       .depth = visit.level - 1},
			                    1);
		g_autoptr(GList) children =
		        node->children ? g_list_sort(g_hash_table_get_values(node->children),
		                                     least_total_first)
		                       : NULL;
		for (const GList *child = children; child; child = child->next)
			g_array_append_vals(waiting, &(struct visit){child->data, visit.level + 1},
			                    1);
	}
}

static void add_process(struct call_table *table, GHashTable *rows, const struct process *process)
{
	const bool by_thread = table->model->interests.call_threads;
	g_autoptr(GList) threads =
	        g_list_sort(g_hash_table_get_values(process->calls->threads), by_id);
	for (const GList *item = threads; item; item = item->next) {
		struct call_thread *thread = item->data;
		call_stack_close(thread);
		gather(rows, thread, by_thread ? thread : NULL);
		if (by_thread) {
			append_rows(table, rows);
			append_tree(table, thread->root, thread);
		}
	}
}

/* A figure that some calls lack is left out for all, because a partial sum would look whole. */
static void choose_columns(struct call_table *table)
{
	const struct call_book *book = model_call_book(table->model);
	bool has_births = false, is_sampled = false, is_packed = false;
	table->has_cpu = true;
	FOR_EACH (struct process, process, table->model->processes) {
		if (!process->calls || !g_hash_table_size(process->calls->threads))
			continue;
		table->has_cpu &= !process->profiled;
		has_births |= process->born != 0;
		is_sampled |= process->sample != 0;
		is_packed |= process->calls->source == FROM_PACKED;
	}
	table->has_objects = table->has_cpu && has_births && !is_sampled;
	if (is_sampled)
		model_say(table->model->notes,
		          "The objects were sampled, so they are not shown by function.");
	if (book->counters_differ || (is_packed && book->counters && book->counters->len)) {
		model_say(table->model->notes,
		          "The calls do not all have the same counters, so none is shown.");
	} else if (book->counters) {
		table->counters = (const char *const *)book->counters->pdata;
		table->counter_count = book->counters->len;
	}
}

struct call_table call_table_new(struct model *model)
{
	struct call_table table = {.model = model,
	                           .rows = g_array_new(FALSE, FALSE, sizeof(struct call_row)),
	                           .tree = g_array_new(FALSE, FALSE, sizeof(struct call_row))};
	g_autoptr(GHashTable) rows = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	choose_columns(&table);
	FOR_EACH (struct process, process, model->processes)
		if (process->calls)
			add_process(&table, rows, process);
	append_rows(&table, rows);
	append_tree(&table, model->call_book->nodes->pdata[0], NULL);
	return table;
}

void call_table_clear(struct call_table *table)
{
	g_array_unref(table->rows);
	g_array_unref(table->tree);
}
