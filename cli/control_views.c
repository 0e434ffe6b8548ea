#include "control_views.h"

#include "calls/functions.h"
#include "text/json.h"
#include "text/text.h"

#define FOR_EACH_ROW(item, rows)                                                                   \
	for (const struct control_row *item = (const void *)(rows)->data,                          \
	                              *end = item + (rows)->len;                                   \
	     item < end; item++)

static json_t *kinds_json(unsigned kinds)
{
	json_t *array = json_array();
	for (unsigned kind = 0; kind < KIND_COUNT; kind++)
		if (kinds >> kind & 1)
			json_array_append_new(array, json_string(kind_names[kind]));
	return array;
}

static json_t *function_json(const struct control_row *row)
{
	return json_pack("{ss ss si ss sI so so}", "name", row->name, "module", row->module,
	                 "arity", row->figures.arity, "file", row->file, "line",
	                 (json_int_t)row->figures.line, "kinds", kinds_json(row->figures.kinds),
	                 "paused", kinds_json(row->figures.paused));
}

/* Frees the table and the rows, and returns the text or the JSON, as the view asks. */
static char *finish(struct table *table, json_t *rows, const struct control_view *view,
                    const char *if_empty)
{
	const bool is_empty = !json_array_size(rows);
	g_autoptr(GString) text = g_string_new(NULL);
	table_finish(table, text);
	g_autofree char *json = finish_json(json_pack("{so}", "rows", rows));
	return g_strdup(view->json ? json : is_empty ? if_empty : text->str);
}

static void add_name(struct table *table, const struct control_row *row)
{
	g_autofree char *label = function_label(&(struct traced_function){
	        .module = row->module, .name = row->name, .arity = row->figures.arity});
	g_autoptr(GString) name = g_string_new(NULL);
	text_append_name(name, label);
	text_append_name(g_string_append(name, "  "), basename(row->file));
	g_string_append_printf(name, ":%u", row->figures.line);
	table_add(table, name->str);
}

static void add_kinds(struct table *table, const struct control_reply *figures)
{
	g_autoptr(GString) kinds = g_string_new(NULL);
	for (unsigned kind = 0; kind < KIND_COUNT; kind++)
		if (figures->kinds >> kind & 1)
			g_string_append_printf(kinds, "%s%s%s", kinds->len ? "," : "",
			                       kind_names[kind],
			                       figures->paused >> kind & 1 ? "(paused)" : "");
	table_add(table, kinds->len ? kinds->str : "-");
}

char *control_list(const struct control_answer *answer, const struct control_view *view)
{
	struct table table = table_new((const char *[]){"breakpoints", "function", NULL});
	json_t *rows = json_array();
	FOR_EACH_ROW (row, answer->rows) {
		if (row->figures.thread || (view->only_set && !row->figures.kinds))
			continue;
		json_array_append_new(rows, function_json(row));
		add_kinds(&table, &row->figures);
		add_name(&table, row);
	}
	return finish(&table, rows, view,
	              "No breakpoint is set. A pattern, such as '*', lists the functions.\n");
}

static uint64_t calls_in(const struct control_reply *figures)
{
	return MAX(figures->counted, figures->timed);
}

static int busiest_first(const void *left, const void *right)
{
	const struct control_reply *a = &((const struct control_row *)left)->figures,
	                           *b = &((const struct control_row *)right)->figures;
	if (a->own_ns != b->own_ns)
		return a->own_ns < b->own_ns ? 1 : -1;
	return (calls_in(a) < calls_in(b)) - (calls_in(a) > calls_in(b));
}

static void add_time(struct table *table, json_t *object, const char *key, bool is_known,
                     uint64_t time)
{
	table_add(table, is_known ? text_time(time).text : "-");
	json_object_set_new(object, key, is_known ? json_integer((json_int_t)time) : json_null());
}

static json_t *add_figures(struct table *table, const struct control_row *row)
{
	const struct control_reply *figures = &row->figures;
	const bool has_time = figures->kinds & GCLIFE_TIME;
	g_autofree char *thread = g_strdup_printf("%u", figures->thread);
	json_t *object = function_json(row);
	json_object_update_new(
	        object,
	        json_pack("{so sI sI sI}", "thread",
	                  figures->thread ? json_integer(figures->thread) : json_null(), "calls",
	                  (json_int_t)calls_in(figures), "counted", (json_int_t)figures->counted,
	                  "timed", (json_int_t)figures->timed));
	table_add(table, figures->thread ? thread : "all");
	table_add(table,
	          figures->kinds & GCLIFE_COUNT ? text_count((double)figures->counted).text : "-");
	table_add(table, has_time ? text_count((double)figures->timed).text : "-");
	add_time(table, object, "own_ns", has_time, figures->own_ns);
	add_time(table, object, "total_ns", has_time, figures->total_ns);
	add_time(table, object, "cpu_ns", has_time, figures->cpu_ns);
	add_name(table, row);
	return object;
}

char *control_figures(const struct control_answer *answer, const struct control_view *view)
{
	struct table table = table_new((const char *[]){"thread", "counted", "timed", "own",
	                                                "total", "CPU", "function", NULL});
	json_t *rows = json_array();
	g_array_sort(answer->rows, busiest_first);
	FOR_EACH_ROW (row, answer->rows)
		if (row->figures.kinds & (GCLIFE_COUNT | GCLIFE_TIME) &&
		    (view->by_thread || !row->figures.thread))
			json_array_append_new(rows, add_figures(&table, row));
	return finish(&table, rows, view, "No count or time breakpoint is set there.\n");
}

char *control_threads(const struct control_answer *answer, const struct control_view *view)
{
	struct table table = table_new((const char *[]){"thread", "state", NULL});
	json_t *rows = json_array();
	FOR_EACH_ROW (row, answer->rows) {
		const bool is_traced = row->figures.kinds & GCLIFE_TRACE,
		           is_stopped = row->figures.kinds & GCLIFE_DEBUG;
		g_autofree char *thread = g_strdup_printf("%u", row->figures.thread),
		                *state = g_strconcat(
		                        is_traced ? "traced" : "not traced",
		                        is_stopped ? ", stopped at a debug breakpoint" : "", NULL);
		table_add(&table, thread);
		table_add(&table, state);
		json_array_append_new(rows, json_pack("{sI sb sb}", "thread",
		                                      (json_int_t)row->figures.thread, "traced",
		                                      is_traced, "stopped", is_stopped));
	}
	return finish(&table, rows, view, "No thread has met a breakpoint yet.\n");
}
