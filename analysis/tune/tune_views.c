#include "languages/languages.h"
#include "symbols/process_language.h"
#include "text/json.h"
#include "text/text.h"
#include "tune.h"

static const char measure_instead[] = "To measure some settings instead, run:";

/*
 * Returns source code that applies the recommended setting, and sets `place` to where it goes.
 * Returns null if the language has no such call, or if one call would not be enough. No call
 * makes a heap smaller.
 */
static char *call_for(const struct tune *tune, const char **place)
{
	const struct gc_settings *settings = &tune->recommended->settings;
	const struct language *language = language_of_process(tune->demand.process);
	if (!language->setting_call && language->base)
		language = language->base;
	*place = language->setting_place ? language->setting_place : language->name;
	if (!language->setting_call || !!settings->initial_heap + !!settings->divisor != 1 ||
	    settings->maximum_heap ||
	    (settings->initial_heap &&
	     (double)settings->initial_heap <=
	             demand_first_heap(&tune->demand, tune->demand.settings.initial_heap)))
		return NULL;
	GString *text = g_string_new(language->setting_call);
	g_autofree char *argument = g_strdup_printf("(%" G_GUINT64_FORMAT ")",
	                                            settings->initial_heap + settings->divisor);
	g_string_replace(text, "($)", argument, 0);
	g_string_replace(text, "$",
	                 settings->divisor ? "GC_set_free_space_divisor" : "GC_expand_hp", 0);
	return g_string_free(text, FALSE);
}

/* Whether the range is wide enough to be worth showing. */
static bool is_wide(uint64_t least, uint64_t most)
{
	return most > least && most - least > most / 10;
}

static void add_row(struct table *table, const struct prediction *row, const char *name)
{
	const struct gc_costs *outcome = &row->outcome, *least = &row->least, *most = &row->most;
	g_autofree char *range =
	        g_strdup_printf("%s to %s", text_count((double)least->collections).text,
	                        text_count((double)most->collections).text);
	table_add(table, row->runs_out ? "-" : text_count((double)outcome->collections).text);
	table_add(table, is_wide(least->collections, most->collections) ? range : "");
	table_add(table, row->runs_out ? "-" : text_time(outcome->gc_ns).text);
	table_add(table, row->runs_out ? "runs out" : text_bytes((double)outcome->peak_heap).text);
	table_add(table, is_wide(outcome->peak_heap, most->peak_heap)
	                         ? text_bytes((double)most->peak_heap).text
	                         : "");
	table_add(table, name);
}

static void append_options(GString *text, const struct tune *tune)
{
	struct table table = table_new((const char *const[]){
	        "collections", "range", "collector time", "peak heap", "up to", "settings", NULL});
	add_row(&table, &(struct prediction){.outcome = tune->demand.observed}, "(observed)");
	FOR_EACH_ITEM (const struct prediction, option, tune->options) {
		g_autofree char *environment = tune_environment(option->settings);
		g_autofree char *name =
		        g_strconcat(environment, option->may_run_out ? " (may run out)" : "", NULL);
		add_row(&table, option, name);
	}
	table_finish(&table, g_string_append_c(text, '\n'));
	g_string_append_c(text, '\n');
}

/* Appends the command that measures the settings. The trace does not have the arguments. */
static void append_measure_command(GString *text, const struct tune *tune)
{
	g_autoptr(GString) command = g_string_new(TUNE_MEASURE_COMMAND " ");
	text_append_argument(command, tune->demand.process->program);
	text_append_command(text, "    ", g_string_append(command, " ARGUMENT...")->str);
}

static void append_recommendation(GString *text, const struct tune *tune)
{
	const struct gc_costs *now = &tune->demand.observed, *then = &tune->recommended->outcome;
	const char *place;
	g_autofree char *environment = tune_environment(tune->recommended->settings),
	                *call = call_for(tune, &place);
	if (tune->is_for_memory)
		g_string_append_printf(
		        text,
		        "Recommended, for about %s of heap in use instead of %s, with "
		        "%s in the collector:\n",
		        text_bytes((double)then->used_heap).text,
		        text_bytes((double)now->used_heap).text, text_time(then->gc_ns).text);
	else
		g_string_append_printf(
		        text,
		        "Recommended, for about %s in the collector instead of %s, in "
		        "a heap of %s:\n",
		        then->gc_ns ? text_time(then->gc_ns).text : "0 ms",
		        text_time(now->gc_ns).text, text_bytes((double)then->peak_heap).text);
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

static void append_warning(GString *text, const struct tune *tune, const struct prediction *asked)
{
	const uint64_t own = tune->demand.own_maximum;
	g_autofree char *sentence =
	        own && !asked->settings.maximum_heap
	                ? g_strdup_printf("The program %s run out of memory, because it limits its "
	                                  "heap to %s.",
	                                  asked->runs_out ? "is likely to" : "may",
	                                  text_bytes((double)own).text)
	                : g_strdup_printf(
	                          "The program %s run out of memory. A collection found %s live, "
	                          "and more may have "
	                          "been live "
	                          "between two collections. The recording shows only that a heap "
	                          "of %s is enough.",
	                          asked->runs_out ? "is likely to" : "may",
	                          text_bytes((double)tune->demand.most_live).text,
	                          text_bytes((double)tune->demand.observed.peak_heap).text);
	text_append_paragraph(text, "", sentence);
}

static void append_observed(GString *text, const struct tune *tune)
{
	const struct process *process = tune->demand.process;
	const struct gc_costs *observed = &tune->demand.observed;
	const uint64_t run = process->last_time - process->first_time;
	text_append_name(text, process->program);
	if (tune->model->processes->len > 1)
		g_string_append_printf(text, " (process %d, whose %s)", process->pid,
		                       observed->collections ? "collector took longest"
		                                             : "heap was largest");
	if (observed->collections)
		g_string_append_printf(
		        text, ": %s collection%s took %s, %s of %s.",
		        text_count((double)observed->collections).text,
		        text_plural((double)observed->collections), text_time(observed->gc_ns).text,
		        text_share((double)observed->gc_ns, (double)MAX(run, 1)).text,
		        text_time(run).text);
	else
		g_string_append_printf(text, ": no collection in %s.", text_time(run).text);
	g_string_append_printf(text, " The heap grew to %s",
	                       text_bytes((double)observed->peak_heap).text);
	if (!tune->obstacle && observed->used_heap < observed->peak_heap / 2)
		g_string_append_printf(text, ", of which %s was used",
		                       text_bytes((double)observed->used_heap).text);
	g_string_append(text, ".\n");
}

static void append_verdict(GString *text, const struct tune *tune)
{
	const uint64_t bound = tune->question.most_heap;
	const struct prediction *asked =
	        tune->question.with ? &g_array_index(tune->options, struct prediction, 0) : NULL;
	if (asked && (asked->runs_out || asked->may_run_out))
		append_warning(text, tune, asked);
	else if (tune->recommended)
		append_recommendation(text, tune);
	else if (bound && tune->demand.observed.peak_heap > bound)
		g_string_append_printf(text, "None of these keeps the heap within %s.\n",
		                       text_bytes((double)bound).text);
	else
		g_string_append(text, "No change is worth making.\n");
}

char *tune_text(const struct tune *tune)
{
	GString *text = g_string_new(NULL);
	FOR_EACH (const char, problem, tune->model->problems)
		text_append_paragraph(text, "INCOMPLETE: ", problem);
	append_observed(text, tune);
	if (tune->obstacle) {
		text_append_paragraph(text, "Cannot predict: ", tune->obstacle);
		text_append_paragraph(text, "", measure_instead);
		append_measure_command(text, tune);
		return g_string_free(text, FALSE);
	}
	append_options(text, tune);
	append_verdict(text, tune);
	FOR_EACH (const char, note, tune->notes)
		text_append_paragraph(text, "Note: ", note);
	if (tune->needs_measuring)
		append_measure_command(text, tune);
	return g_string_free(text, FALSE);
}

static json_t *costs_json(const struct gc_costs *costs)
{
	return json_pack("{sI sI sI sI}", "collections", exact_number(costs->collections), "gc_ns",
	                 exact_number(costs->gc_ns), "peak_heap_bytes",
	                 exact_number(costs->peak_heap), "used_heap_bytes",
	                 exact_number(costs->used_heap));
}

static json_t *option_json(const struct prediction *option)
{
	json_t *object = json_pack("{so}", "settings", tune_settings_json(option->settings));
	json_object_update_new(object, costs_json(&option->outcome));
	json_object_update_new(
	        object,
	        json_pack("{so so so}", "runs_out_of_memory",
	                  option->may_run_out ? json_null() : json_boolean(option->runs_out),
	                  "least", costs_json(&option->least), "most", costs_json(&option->most)));
	return object;
}

json_t *tune_json(const struct tune *tune)
{
	json_t *options = json_array(),
	       *recommended = tune->recommended ? option_json(tune->recommended) : json_null();
	FOR_EACH_ITEM (const struct prediction, option, tune->options)
		json_array_append_new(options, option_json(option));
	g_autofree char *call = tune->recommended ? call_for(tune, &(const char *){NULL}) : NULL,
	                *refusal = tune->obstacle
	                                   ? g_strconcat(tune->obstacle, " ", measure_instead,
	                                                 " " TUNE_MEASURE_COMMAND " PROGRAM", NULL)
	                                   : NULL;
	if (call)
		json_object_set_new(recommended, "call", json_string(call));
	return json_pack("{sb so so si so ss? so so}", "complete", model_is_complete(tune->model),
	                 "problems", texts_json(tune->model->problems), "notes",
	                 texts_json(tune->notes), "pid", tune->demand.process->pid, "observed",
	                 costs_json(&tune->demand.observed), "cannot_predict", refusal, "options",
	                 options, "recommended", recommended);
}
