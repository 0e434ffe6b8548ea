#include "call_log.h"

#include "functions.h"
#include "report/report.h"
#include "text/json.h"
#include "text/text.h"

enum { DEEPEST_INDENT = 40 };

struct line {
	uint64_t time;
	const struct call_thread *thread;
	const struct traced_function *function;
	char *values;
	struct frame caller;
	unsigned depth;
	enum step_kind kind;
};

struct call_log {
	GArray *lines;
	unsigned most;
	uint64_t left_out;
};

static void line_clear(void *line)
{
	g_free(((struct line *)line)->values);
}

static int earliest_first(const void *left, const void *right)
{
	const struct line *a = left, *b = right;
	return (a->time > b->time) - (a->time < b->time);
}

/* Sorts by time, since the threads' packets arrive out of order. GLib's sort is stable. */
static void trim(struct call_log *log)
{
	g_array_sort(log->lines, earliest_first);
	if (log->lines->len <= log->most)
		return;
	log->left_out += log->lines->len - log->most;
	g_array_set_size(log->lines, log->most);
}

static void take(void *data, const struct call_step *step)
{
	struct call_log *log = data;
	if (log->left_out &&
	    step_time(step) >= g_array_index(log->lines, struct line, log->most - 1).time) {
		log->left_out++;
		return;
	}
	g_array_append_vals(log->lines,
	                    &(struct line){step_time(step), step->thread, step->function,
	                                   g_utf8_make_valid(step->values, -1),
	                                   process_frame(step->thread->process, step->caller),
	                                   step->depth, step->kind},
	                    1);
	if (log->lines->len / 2 > log->most)
		trim(log);
}

struct call_log *call_log_new(unsigned most, struct call_observer *observer)
{
	struct call_log *log = g_new(struct call_log, 1);
	*log = (struct call_log){g_array_new(FALSE, FALSE, sizeof(struct line)), most, 0};
	g_array_set_clear_func(log->lines, line_clear);
	*observer = (struct call_observer){take, log};
	return log;
}

void call_log_free(struct call_log *log)
{
	g_array_unref(log->lines);
	g_free(log);
}

/* Returns null if the pattern did not ask for callers. */
static char *caller_of(struct model *model, const struct line *line)
{
	if (!line->caller.address)
		return NULL;
	g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	symbols_locate(model_call_book(model)->symbols, line->caller, line->function->host,
	               locations);
	const struct location *place = &g_array_index(locations, struct location, 0);
	return place->file ? g_strdup_printf("%s at %s:%d", place->function, basename(place->file),
	                                     place->line)
	                   : g_strdup(place->function);
}

static void append_call(GString *text, struct model *model, const struct line *line)
{
	g_autofree char *label = function_label(line->function), *caller = caller_of(model, line);
	g_string_append_printf(text, "%*s%s ", 2 * (int)MIN(line->depth, DEEPEST_INDENT), "",
	                       line->kind == STEP_ENTERED ? ">" : "<");
	text_append_name(text, label);
	if (*line->values)
		text_append_name(
		        g_string_append(text, line->kind == STEP_ENTERED ? " with " : " = "),
		        line->values);
	if (line->kind == STEP_UNWOUND)
		g_string_append(text, " unwound");
	if (caller)
		text_append_name(g_string_append(text, " from "), caller);
}

static uint64_t since_first(const struct call_log *log, const struct line *line)
{
	return line->time - g_array_index(log->lines, struct line, 0).time;
}

char *call_log_text(struct call_log *log, struct model *model)
{
	trim(log);
	GString *text = g_string_new(NULL);
	g_string_printf(text, "%12s  %7s  call\n", "seconds", "thread");
	for (unsigned i = 0; i < log->lines->len; i++) {
		const struct line *line = &g_array_index(log->lines, struct line, i);
		g_string_append_printf(text, "%12.9f  %7u  ", (double)since_first(log, line) / 1e9,
		                       line->thread->id);
		append_call(text, model, line);
		g_string_append_c(text, '\n');
	}
	if (log->left_out)
		g_string_append_printf(text, "(%s more; --top 0 shows all)\n",
		                       text_count((double)log->left_out).text);
	g_autofree char *caveats = report_caveats(&(struct report){.model = model});
	return g_string_free(g_string_prepend(text, caveats), FALSE);
}

char *call_log_json(struct call_log *log, struct model *model)
{
	static const char *const kinds[] = {
	        [STEP_ENTERED] = "call", [STEP_RETURNED] = "return", [STEP_UNWOUND] = "unwind"};
	json_t *events = json_array();
	trim(log);
	for (unsigned i = 0; i < log->lines->len; i++) {
		const struct line *line = &g_array_index(log->lines, struct line, i);
		g_autofree char *caller = caller_of(model, line);
		json_array_append_new(
		        events,
		        json_pack("{ss sI si sI sI ss ss ss ss?}", "event", kinds[line->kind],
		                  "time_ns", (json_int_t)since_first(log, line), "pid",
		                  line->thread->process->pid, "thread",
		                  (json_int_t)line->thread->id, "depth", (json_int_t)line->depth,
		                  "module", line->function->module, "name", line->function->name,
		                  "values", line->values, "caller", caller));
	}
	return finish_json(json_pack("{sb sI so so sI so}", "complete", model_is_complete(model),
	                             "lost_events", (json_int_t)model->lost_events, "problems",
	                             texts_json(model->problems), "notes", texts_json(model->notes),
	                             "left_out", (json_int_t)log->left_out, "events", events));
}
