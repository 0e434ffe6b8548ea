#include "measurement.h"
#include "text/json.h"
#include "text/text.h"

static struct figure figure_text(const struct contender *contender, enum quantity quantity,
                                 double place)
{
	const double value = contender_figure(contender, quantity, place);
	return quantity == QUANTITY_MEMORY ? text_bytes(value) : text_time((uint64_t)value);
}

static bool has_figures(const struct contender *contender)
{
	return !contender->failure && contender->figures[0]->len;
}

/* The spread is the distance from the least to the most, as a share of the median. */
static void add_quantity(struct table *table, const struct contender *contender,
                         enum quantity quantity)
{
	enum { PERCENT = 100 };
	const double spread = (contender_figure(contender, quantity, 1) -
	                       contender_figure(contender, quantity, 0)) /
	                      MAX(contender_figure(contender, quantity, 0.5), 1);
	g_autofree char *share = g_strdup_printf("%.0f%%", PERCENT * spread);
	table_add(table, has_figures(contender) ? figure_text(contender, quantity, 0.5).text : "-");
	table_add(table, has_figures(contender) && contender->figures[0]->len > 1 ? share : "-");
}

static char *name_of(const struct measurement *measurement, const struct contender *contender)
{
	g_autofree char *environment = tune_environment(contender->settings);
	const char *remark = contender->failure ? contender->failure
	                     : measurement_saw_no_effect(measurement, contender) ? "no effect"
	                     : contender->has_other_output                       ? "other output"
	                                                                         : NULL;
	return remark ? g_strdup_printf("%s (%s)", environment, remark)
	              : g_strdup(*environment ? environment : "(as usual)");
}

static void append_table(GString *text, const struct measurement *measurement)
{
	struct table table = table_new(
	        (const char *const[]){"elapsed", "spread", "processor", "spread", "peak memory",
	                              "spread", "collections", "peak heap", "settings", NULL});
	table.seam = 2 * QUANTITIES;
	for (unsigned i = 0; i < measurement->count; i++) {
		const struct contender *contender = &measurement->all[i];
		const struct gc_log *log = &contender->log;
		g_autofree char *name = name_of(measurement, contender);
		for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++)
			add_quantity(&table, contender, quantity);
		table_add(&table,
		          has_figures(contender) ? text_count((double)log->collections).text : "-");
		table_add(&table,
		          has_figures(contender) ? text_bytes((double)log->peak_heap).text : "-");
		table_add(&table, name);
	}
	table_finish(&table, g_string_append_c(text, '\n'));
	g_string_append_c(text, '\n');
}

static void append_verdict(GString *text, const struct measurement *measurement)
{
	const struct contender *usual = measurement->all, *chosen = measurement->recommended;
	if (!chosen) {
		if (measurement->most_heap && usual->log.peak_heap > measurement->most_heap)
			g_string_append_printf(text, "None of these keeps the heap within %s.\n",
			                       text_bytes((double)measurement->most_heap).text);
		else
			g_string_append(text, "No change is worth making.\n");
		return;
	}
	g_autofree char *environment = tune_environment(chosen->settings);
	g_string_append_printf(
	        text,
	        "Recommended, for %s of processor time instead of %s, and %s of memory instead "
	        "of %s:\n",
	        figure_text(chosen, QUANTITY_PROCESSOR, 0.5).text,
	        figure_text(usual, QUANTITY_PROCESSOR, 0.5).text,
	        figure_text(chosen, QUANTITY_MEMORY, 0.5).text,
	        figure_text(usual, QUANTITY_MEMORY, 0.5).text);
	text_append_command(text, "    ", environment);
}

char *measurement_text(const struct measurement *measurement)
{
	GString *text = g_string_new(NULL);
	FOR_EACH (const char, problem, measurement->problems)
		text_append_paragraph(text, "INCOMPLETE: ", problem);
	if (!measurement->rounds)
		return g_string_free(text, FALSE);
	text_append_name(text, measurement->program);
	if (measurement->rounds > 1)
		g_string_append_printf(text, ": the medians of %u runs under each setting.\n",
		                       measurement->rounds);
	else
		g_string_append(text, ": one run under each setting.\n");
	append_table(text, measurement);
	if (!measurement->problems->len)
		append_verdict(text, measurement);
	FOR_EACH (const char, note, measurement->notes)
		text_append_paragraph(text, "Note: ", note);
	return g_string_free(text, FALSE);
}

static json_t *quantity_json(const struct contender *contender, enum quantity quantity)
{
	if (!has_figures(contender))
		return json_null();
	return json_pack("{sI sI sI}", "median",
	                 whole_number(contender_figure(contender, quantity, 0.5)), "least",
	                 whole_number(contender_figure(contender, quantity, 0)), "most",
	                 whole_number(contender_figure(contender, quantity, 1)));
}

static json_t *count_json(const struct contender *contender, uint64_t count)
{
	return has_figures(contender) ? json_integer(exact_number(count)) : json_null();
}

static json_t *contender_json(const struct contender *contender)
{
	return json_pack("{so so so so so so ss? sb}", "settings",
	                 tune_settings_json(contender->settings), "elapsed_ns",
	                 quantity_json(contender, QUANTITY_ELAPSED), "cpu_ns",
	                 quantity_json(contender, QUANTITY_PROCESSOR), "peak_rss_bytes",
	                 quantity_json(contender, QUANTITY_MEMORY), "collections",
	                 count_json(contender, contender->log.collections), "peak_heap_bytes",
	                 count_json(contender, contender->log.peak_heap), "failure",
	                 contender->failure, "output_differs", contender->has_other_output);
}

json_t *measurement_json(const struct measurement *measurement)
{
	json_t *options = json_array();
	for (unsigned i = 1; i < measurement->count; i++)
		json_array_append_new(options, contender_json(&measurement->all[i]));
	return json_pack(
	        "{sb so so si so so so}", "complete", !measurement->problems->len, "problems",
	        texts_json(measurement->problems), "notes", texts_json(measurement->notes), "runs",
	        (int)measurement->rounds, "observed", contender_json(measurement->all), "options",
	        options, "recommended",
	        measurement->recommended ? contender_json(measurement->recommended) : json_null());
}
