#include "languages/languages.h"
#include "text/json.h"
#include "text/text.h"
#include "tune.h"

enum { SETTINGS = 3 };

struct setting {
	const char *name;
	struct figure value; /* empty if it is not set */
};

static struct figure as_libgc_reads(uint64_t number, bool is_size)
{
	struct figure figure = {""};
	int unit = 0;
	for (; is_size && number && unit < 3 && number % 1024 == 0; unit++)
		number /= 1024;
	if (number)
		g_snprintf(figure.text, sizeof figure.text, "%" G_GUINT64_FORMAT "%.*s", number,
		           unit > 0, &" KMG"[unit]);
	return figure;
}

static void spell(struct gc_settings settings, struct setting all[SETTINGS])
{
	all[0] = (struct setting){TUNE_INITIAL_HEAP, as_libgc_reads(settings.initial_heap, true)};
	all[1] = (struct setting){TUNE_DIVISOR, as_libgc_reads(settings.divisor, false)};
	all[2] = (struct setting){TUNE_MAXIMUM_HEAP, as_libgc_reads(settings.maximum_heap, true)};
}

char *tune_environment(struct gc_settings settings)
{
	struct setting all[SETTINGS];
	GString *text = g_string_new(NULL);
	spell(settings, all);
	for (size_t i = 0; i < SETTINGS; i++)
		if (*all[i].value.text)
			g_string_append_printf(text, "%s%s=%s", text->len ? " " : "", all[i].name,
			                       all[i].value.text);
	return g_string_free(text, FALSE);
}

/*
 * Returns source code that applies the recommended setting, and sets `place` to where it goes.
 * Returns null if the language has no such call, or if one call would not be enough.
 */
static char *call_for(const struct tune *tune, const char **place)
{
	const struct gc_settings *settings = &tune->recommended->settings;
	const struct language *language = language_of_process(tune->replay.process);
	if (!language->setting_call && language->base)
		language = language->base;
	*place = language->setting_place ? language->setting_place : language->name;
	if (!language->setting_call || !!settings->initial_heap + !!settings->divisor != 1 ||
	    settings->maximum_heap)
		return NULL;
	GString *text = g_string_new(language->setting_call);
	g_autofree char *argument = g_strdup_printf("(%" G_GUINT64_FORMAT ")",
	                                            settings->initial_heap + settings->divisor);
	g_string_replace(text, "($)", argument, 0);
	g_string_replace(text, "$",
	                 settings->divisor ? "GC_set_free_space_divisor" : "GC_expand_hp", 0);
	return g_string_free(text, FALSE);
}

static void add_row(struct table *table, const struct gc_outcome *outcome, const char *name)
{
	table_add(table, outcome->runs_out ? "-" : text_count((double)outcome->collections).text);
	table_add(table, outcome->runs_out ? "-" : text_time(outcome->gc_ns).text);
	table_add(table,
	          outcome->runs_out ? "runs out" : text_bytes((double)outcome->peak_heap).text);
	table_add(table, name);
}

static void append_options(GString *text, const struct tune *tune)
{
	struct table table = table_new((const char *const[]){"collections", "collector time",
	                                                     "peak heap", "settings", NULL});
	add_row(&table, &tune->replay.observed, "(observed)");
	FOR_EACH_ITEM (const struct tune_option, option, tune->options) {
		g_autofree char *environment = tune_environment(option->settings);
		g_autofree char *name = g_strconcat(
		        environment, option->outcome.may_run_out ? " (may run out)" : "", NULL);
		add_row(&table, &option->outcome, name);
	}
	table_finish(&table, g_string_append_c(text, '\n'));
	g_string_append_c(text, '\n');
}

static void append_recommendation(GString *text, const struct tune *tune)
{
	const struct gc_outcome *now = &tune->replay.observed, *then = &tune->recommended->outcome;
	const char *place;
	g_autofree char *environment = tune_environment(tune->recommended->settings),
	                *call = call_for(tune, &place);
	g_string_append_printf(text,
	                       "Recommended, for about %s in the collector instead of %s, in a "
	                       "heap of %s:\n",
	                       text_time(then->gc_ns).text, text_time(now->gc_ns).text,
	                       text_bytes((double)then->peak_heap).text);
	text_append_command(text, "    ", environment);
	if (!call)
		return;
	g_autoptr(GString) source = g_string_new(call);
	if (text_width()) { /* source code can be broken only between its statements */
		g_string_replace(source, "; ", "\n    ", 0);
		g_string_replace(source, "  // ", "\n    // ", 0);
	}
	g_string_append_printf(text, "Or in %s:\n    %s\n", place, source->str);
}

static void append_warning(GString *text, const struct tune *tune, const struct gc_outcome *outcome)
{
	g_autofree char *sentence = g_strdup_printf(
	        "The program %s run out of memory. A collection found %s live, and more may have "
	        "been live "
	        "between two collections. The recording shows only that a heap of %s is enough.",
	        outcome->runs_out ? "is likely to" : "may",
	        text_bytes((double)tune->replay.most_live).text,
	        text_bytes((double)tune->replay.observed.peak_heap).text);
	text_append_paragraph(text, "", sentence);
}

char *tune_text(const struct tune *tune)
{
	const struct process *process = tune->replay.process;
	const struct gc_outcome *observed = &tune->replay.observed;
	const uint64_t run = process->last_time - process->first_time,
	               bound = tune->question.most_heap;
	GString *text = g_string_new(NULL);
	FOR_EACH (const char, problem, tune->model->problems)
		text_append_paragraph(text, "INCOMPLETE: ", problem);
	text_append_name(text, process->program);
	if (tune->model->processes->len > 1)
		g_string_append_printf(text, " (process %d, whose collector took longest)",
		                       process->pid);
	g_string_append_printf(text, ": %s collections took %s, %s of %s. The heap grew to %s.\n",
	                       text_count((double)observed->collections).text,
	                       text_time(observed->gc_ns).text,
	                       text_share((double)observed->gc_ns, (double)MAX(run, 1)).text,
	                       text_time(run).text, text_bytes((double)observed->peak_heap).text);
	if (tune->obstacle) {
		text_append_paragraph(text, "Cannot predict: ", tune->obstacle);
		return g_string_free(text, FALSE);
	}
	append_options(text, tune);
	const struct gc_outcome *asked =
	        tune->question.with ? &g_array_index(tune->options, struct tune_option, 0).outcome
	                            : NULL;
	if (asked && (asked->runs_out || asked->may_run_out))
		append_warning(text, tune, asked);
	else if (tune->recommended)
		append_recommendation(text, tune);
	else if (bound && observed->peak_heap > bound)
		g_string_append_printf(text, "None of these keeps the heap within %s.\n",
		                       text_bytes((double)bound).text);
	else
		g_string_append(text, "No change is worth making.\n");
	return g_string_free(text, FALSE);
}

static json_t *outcome_json(const struct gc_outcome *outcome)
{
	return json_pack("{sI sI sI}", "collections", (json_int_t)outcome->collections, "gc_ns",
	                 (json_int_t)outcome->gc_ns, "peak_heap_bytes",
	                 (json_int_t)outcome->peak_heap);
}

static json_t *option_json(const struct tune_option *option)
{
	struct setting all[SETTINGS];
	json_t *settings = json_object(), *object = json_pack("{so}", "settings", settings);
	spell(option->settings, all);
	for (size_t i = 0; i < SETTINGS; i++)
		if (*all[i].value.text)
			json_object_set_new(settings, all[i].name, json_string(all[i].value.text));
	json_object_update_new(object, outcome_json(&option->outcome));
	json_object_set_new(object, "runs_out_of_memory",
	                    option->outcome.may_run_out ? json_null()
	                                                : json_boolean(option->outcome.runs_out));
	return object;
}

json_t *tune_json(const struct tune *tune)
{
	json_t *options = json_array(),
	       *recommended = tune->recommended ? option_json(tune->recommended) : json_null();
	FOR_EACH_ITEM (const struct tune_option, option, tune->options)
		json_array_append_new(options, option_json(option));
	g_autofree char *call = tune->recommended ? call_for(tune, &(const char *){NULL}) : NULL;
	if (call)
		json_object_set_new(recommended, "call", json_string(call));
	return json_pack("{sb so si so ss? so so}", "complete", model_is_complete(tune->model),
	                 "problems", texts_json(tune->model->problems), "pid",
	                 tune->replay.process->pid, "observed",
	                 outcome_json(&tune->replay.observed), "cannot_predict", tune->obstacle,
	                 "options", options, "recommended", recommended);
}
