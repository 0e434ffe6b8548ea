/* Formats the calls for a terminal. */
#include "call_table.h"
#include "functions.h"
#include "report/report.h"
#include "text/text.h"

/* On a terminal, the indent of the tree takes at most a quarter of the width. */
enum { DEEPEST_INDENT = 40, COLUMNS_FOR_A_LEVEL = 8 };

static const char *counter_heading(const char *name)
{
	static const char lead[] = "perf_thread_";
	return g_str_has_prefix(name, lead) ? name + strlen(lead) : name;
}

static struct table start_table(const struct call_table *calls, bool has_times)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_strv_builder_add(builder, "calls");
	if (has_times)
		g_strv_builder_add_many(builder, "own", "total", calls->has_cpu ? "CPU" : NULL,
		                        NULL);
	if (has_times && calls->has_objects)
		g_strv_builder_add_many(builder, "own objects", "objects", "bytes", NULL);
	for (unsigned i = 0; has_times && i < calls->counter_count; i++) {
		g_autoptr(GString) heading = g_string_new("own ");
		text_append_name(heading, counter_heading(calls->counters[i]));
		g_strv_builder_add_many(builder, heading->str, heading->str + strlen("own "), NULL);
	}
	g_strv_builder_add(builder, "function");
	g_auto(GStrv) headings = g_strv_builder_end(builder);
	return table_new((const char *const *)headings);
}

static void add_cell(struct table *table, bool is_known, struct figure figure)
{
	table_add(table, is_known ? figure.text : "-");
}

static void add_measures(struct table *table, const struct call_table *calls,
                         const struct call_row *row)
{
	const uint64_t *own = row->measured.own.of, *total = row->measured.total.of;
	const bool is_known = row->measured.calls;
	add_cell(table, is_known, text_time(own[COST_WALL]));
	add_cell(table, is_known, text_time(total[COST_WALL]));
	if (calls->has_cpu)
		add_cell(table, is_known, text_time(total[COST_CPU]));
	if (calls->has_objects) {
		add_cell(table, is_known, text_count((double)own[COST_OBJECTS]));
		add_cell(table, is_known, text_count((double)total[COST_OBJECTS]));
		add_cell(table, is_known, text_bytes((double)total[COST_BYTES]));
	}
	for (unsigned i = COST_COUNTERS; i < COST_COUNTERS + calls->counter_count; i++) {
		add_cell(table, is_known && !row->lacks_counters, text_count((double)own[i]));
		add_cell(table, is_known && !row->lacks_counters, text_count((double)total[i]));
	}
}

static void add_name(struct table *table, const struct call_row *row, bool with_place)
{
	g_autoptr(GString) name = g_string_new(NULL);
	g_autofree char *label = function_label(row->function);
	const unsigned deepest = text_width()
	                                 ? MIN(text_width() / COLUMNS_FOR_A_LEVEL, DEEPEST_INDENT)
	                                 : DEEPEST_INDENT;
	g_string_printf(name, "%*s", 2 * (int)MIN(row->depth, deepest), "");
	if (row->depth > deepest)
		g_string_append_printf(name, "[%u] ", row->depth);
	text_append_name(name, label);
	if (with_place && *row->function->file) {
		text_append_name(g_string_append(name, "  "), basename(row->function->file));
		g_string_append_printf(name, ":%u", row->function->line);
	}
	if (row->measured.calls && row->measured.calls < row->calls)
		g_string_append_printf(name, "  (only %s were measured)",
		                       text_count((double)row->measured.calls).text);
	table_add(table, name->str);
}

/* Some rows of one thread, or of all together. */
struct part {
	const struct call_row *rows;
	size_t count;
};

static int greatest_first(const void *left, const void *right)
{
	const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
	return (a < b) - (a > b);
}

/* The total time below which a path is not among the longest. */
static uint64_t threshold(struct part tree, unsigned most)
{
	if (tree.count <= most)
		return 0;
	g_autofree uint64_t *totals = g_new(uint64_t, tree.count);
	for (size_t i = 0; i < tree.count; i++)
		totals[i] = tree.rows[i].measured.total.of[COST_WALL];
	qsort(totals, tree.count, sizeof *totals, greatest_first);
	return totals[most - 1];
}

static void append_part(GString *text, const struct call_table *calls, struct part part,
                        unsigned most, bool is_tree)
{
	const uint64_t least = is_tree ? threshold(part, most) : 0;
	bool has_times = false;
	for (size_t i = 0; i < part.count; i++)
		has_times |= part.rows[i].measured.calls != 0;
	struct table table = start_table(calls, has_times);
	size_t shown = 0;
	unsigned deepest = 0; /* the greatest depth at which a row's caller is shown */
	for (const struct call_row *row = part.rows; row < part.rows + part.count && shown < most;
	     row++) {
		if (row->depth > deepest)
			continue;
		deepest = row->depth;
		if (row->measured.total.of[COST_WALL] < least)
			continue;
		deepest++;
		shown++;
		table_add(&table, text_count((double)row->calls).text);
		if (has_times)
			add_measures(&table, calls, row);
		add_name(&table, row, !is_tree);
	}
	table_finish(&table, text);
	if (shown < part.count)
		g_string_append_printf(text, "(%zu more; --top 0 shows all)\n", part.count - shown);
}

/* Takes the rows of one thread off the front. */
static struct part take(struct part *rest, const struct call_thread *thread)
{
	struct part part = {rest->rows, 0};
	while (part.count < rest->count && part.rows[part.count].thread == thread)
		part.count++;
	if (part.count)
		*rest = (struct part){rest->rows + part.count, rest->count - part.count};
	return part;
}

static void append_thread(GString *text, const struct call_thread *thread)
{
	if (thread->id)
		g_string_append_printf(text, "Thread %u", thread->id);
	else
		g_string_append(text, "Unknown threads");
	g_string_append_printf(text, " of process %d (", thread->process->pid);
	text_append_name(text, thread->process->program);
	g_string_append(text, ")\n");
}

static char *summary_of(const struct call_table *table)
{
	g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
	double calls = 0;
	FOR_EACH_ITEM (const struct call_row, row, table->rows) {
		calls += (double)row->calls;
		g_hash_table_add(functions, (void *)row->function);
	}
	const unsigned count = g_hash_table_size(functions);
	return g_strdup_printf("%s call%s of %s function%s\n", text_count(calls).text,
	                       text_plural(calls), text_count(count).text, text_plural(count));
}

char *call_table_text(const struct call_table *table, unsigned most_rows)
{
	g_autofree char *caveats = report_caveats(&(struct report){.model = table->model}),
	                *summary = summary_of(table);
	GString *text = g_string_append(g_string_new(caveats), summary);
	struct part rows = {(const void *)table->rows->data, table->rows->len},
	            tree = {(const void *)table->tree->data, table->tree->len};
	while (rows.count) {
		const struct call_thread *thread = rows.rows->thread;
		const struct part paths = take(&tree, thread);
		g_string_append_c(text, '\n');
		if (thread)
			append_thread(text, thread);
		append_part(text, table, take(&rows, thread), most_rows, false);
		if (paths.count)
			append_part(g_string_append(text, "\nCall tree, with recursion folded:\n"),
			            table, paths, most_rows, true);
	}
	return g_string_free(text, FALSE);
}
