#include "diff.h"

#include "model/measure.h"
#include "pairs.h"
#include "text/json.h"
#include "text/text.h"

#include <math.h>

/* The table's columns. Rows that rank equally are ordered by these measures. */
static const enum measure shown[] = {MEASURE_PEAK_BYTES, MEASURE_ALIVE_BYTES, MEASURE_ALIVE,
                                     MEASURE_BYTES, MEASURE_BORN};

static const struct tally *tally_of(const struct row *row)
{
	static const struct tally nothing;
	return row ? &row->tally : &nothing;
}

static const struct row *latest(const struct pair *pair)
{
	return pair->after ? pair->after : pair->before;
}

static double change_of(const struct pair *pair, enum measure measure)
{
	return measure_of(tally_of(pair->after), measure) -
	       measure_of(tally_of(pair->before), measure);
}

static bool has_changed(const struct pair *pair)
{
	for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
		if (change_of(pair, shown[i]) != 0)
			return true;
	return false;
}

/*
 * Returns what a change in a figure is measured against, so that changes in different figures can
 * be ranked. That is the figure's total. A program may keep next to nothing, and then a few stray
 * objects would be most of the total. So what is live counts as at least a hundredth of what was
 * allocated.
 */
static double scale_of(const struct comparison *comparison, enum measure measure)
{
	double scale = 1;
	const struct tally *totals[] = {&comparison->before->total, &comparison->after->total};
	for (size_t i = 0; i < G_N_ELEMENTS(totals); i++) {
		const double least = measure_is_bytes(measure)
		                             ? MAX(totals[i]->bytes / 100, totals[i]->peak_bytes)
		                             : totals[i]->born / 100;
		scale = MAX(scale, MAX(measure_of(totals[i], measure), least));
	}
	return scale;
}

/* A change counts by this factor in each figure. */
struct ranking {
	double factors[MEASURES];
};

static double rank_of(const struct pair *pair, const struct ranking *ranking)
{
	double largest = 0;
	for (enum measure measure = 0; measure < MEASURES; measure++)
		largest = MAX(largest, fabs(change_of(pair, measure)) * ranking->factors[measure]);
	return largest;
}

static int largest_change_first(const void *a, const void *b, void *ranking)
{
	const double first = rank_of(a, ranking) - rank_of(b, ranking);
	if (first != 0)
		return first > 0 ? -1 : 1;
	for (size_t i = 0; i < G_N_ELEMENTS(shown); i++) {
		double lead = fabs(change_of(a, shown[i])) - fabs(change_of(b, shown[i]));
		if (lead != 0)
			return lead > 0 ? -1 : 1;
	}
	return strcmp(latest(a)->name, latest(b)->name);
}

static GArray *pairs_of(const struct comparison *comparison, enum grouping grouping)
{
	GArray *pairs = pairs_match(report_rows(comparison->before, grouping),
	                            report_rows(comparison->after, grouping));
	struct ranking ranking = {0};
	for (size_t i = 0; i < G_N_ELEMENTS(shown) && !comparison->is_sorted; i++)
		ranking.factors[shown[i]] = 1 / scale_of(comparison, shown[i]);
	if (comparison->is_sorted)
		ranking.factors[comparison->after->order] = 1;
	g_array_sort_with_data(pairs, largest_change_first, &ranking);
	return pairs;
}

/* JSON */

static json_t *side_json(const struct row *row)
{
	json_t *object = json_pack("{ss?}", "name", row ? row->name : NULL);
	for (enum measure measure = 0; measure < MEASURES; measure++)
		json_object_set_new(object, measure_names[measure],
		                    json_integer(whole_number(measure_of(tally_of(row), measure))));
	return object;
}

static json_t *pair_json(const struct pair *pair)
{
	json_t *change = json_object();
	for (enum measure measure = 0; measure < MEASURES; measure++)
		json_object_set_new(
		        change, measure_names[measure],
		        json_integer(whole_number(measure_of(tally_of(pair->after), measure)) -
		                     whole_number(measure_of(tally_of(pair->before), measure))));
	return json_pack("{ss so so so}", "name", latest(pair)->name, "before",
	                 side_json(pair->before), "after", side_json(pair->after), "change",
	                 change);
}

static json_t *pairs_json(const struct comparison *comparison, enum grouping grouping)
{
	g_autoptr(GArray) pairs = pairs_of(comparison, grouping);
	json_t *array = json_array();
	for (unsigned i = 0; i < pairs->len; i++)
		json_array_append_new(array, pair_json(&g_array_index(pairs, struct pair, i)));
	return array;
}

static json_t *trace_json(const struct report *report)
{
	const struct model *model = report->model;
	return json_pack("{sb sb so so sI sI sI sI sb sI sI}", "complete", model_is_complete(model),
	                 "estimated", report->sample != 0, "problems", texts_json(model->problems),
	                 "notes", texts_json(model->notes), "collections",
	                 (json_int_t)report->collections, "pauses_ns",
	                 (json_int_t)report->pauses.total, "peak_heap_bytes",
	                 (json_int_t)report->peak_heap_size, "peak_bytes",
	                 whole_number(report->total.peak_bytes), "peak_may_be_missed",
	                 report->peak.may_be_missed, "gc_ns", (json_int_t)report->collector_ns,
	                 "duration_ns", (json_int_t)report->duration);
}

char *diff_json(const struct comparison *comparison)
{
	const struct report *before = comparison->before, *after = comparison->after;
	const struct row totals[] = {{.name = "total", .tally = before->total},
	                             {.name = "total", .tally = after->total}};
	json_t *rows = pairs_json(comparison, after->grouping),
	       *sites = pairs_json(comparison, BY_SITE);
	return finish_json(json_pack(
	        "{sb sb so so so so so}", "complete",
	        model_is_complete(before->model) && model_is_complete(after->model), "estimated",
	        before->sample || after->sample, "before", trace_json(before), "after",
	        trace_json(after), "total", pair_json(&(struct pair){totals, totals + 1}), "rows",
	        rows, "sites", sites));
}

/* Text */

static struct figure figure_of(double value, enum measure measure)
{
	return measure_is_bytes(measure) ? text_bytes(value) : text_count(value);
}

static void add_cells(struct table *table, const struct comparison *comparison,
                      const struct pair *pair, enum measure measure)
{
	const char *about = comparison->before->sample || comparison->after->sample ? "~" : "";
	const double change = change_of(pair, measure);
	const bool is_known = !measure_is_bytes(measure) ||
	                      !(comparison->before->sizeless || comparison->after->sizeless);
	g_autofree char *now = g_strconcat(
	        about, figure_of(measure_of(tally_of(pair->after), measure), measure).text, NULL);
	g_autofree char *difference =
	        change == 0 ? g_strconcat(about, "0", NULL)
	                    : g_strconcat(about, change > 0 ? "+" : "-",
	                                  figure_of(fabs(change), measure).text, NULL);
	table_add(table, is_known ? now : "?");
	table_add(table, is_known ? difference : "?");
}

static void add_line(struct table *table, const struct comparison *comparison,
                     const struct pair *pair, enum grouping grouping)
{
	const struct row *row = latest(pair);
	g_autoptr(GString) name = g_string_new(row->name);
	g_autoptr(GString) safe = g_string_new(NULL);
	if (grouping == BY_SITE && row->types->len == 1)
		g_string_append_printf(name, "  %s", (const char *)row->types->pdata[0]);
	if (!pair->before || !pair->after)
		g_string_append(name, pair->after ? " (new)" : " (gone)");
	else if (strcmp(pair->before->name, row->name) != 0)
		g_string_append_printf(name, " (was %s)", pair->before->name);
	for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
		add_cells(table, comparison, pair, shown[i]);
	text_append_name(safe, name->str);
	table_add(table, safe->str);
}

static struct table start_table(const char *what)
{
	return table_new((const char *[]){"peak bytes", "change", "alive bytes", "change", "alive",
	                                  "change", "bytes", "change", "born", "change", what,
	                                  NULL});
}

static void append_changes(GString *text, const struct comparison *comparison,
                           enum grouping grouping)
{
	g_autoptr(GArray) pairs = pairs_of(comparison, grouping);
	const struct pair *all = (const struct pair *)pairs->data;
	unsigned changed = 0;
	while (changed < pairs->len && has_changed(&all[changed]))
		changed++;
	if (!changed) {
		g_string_append_printf(text, "\nNo %s changed.\n", grouping_names[grouping]);
		return;
	}
	struct table table = start_table(grouping_names[grouping]);
	for (unsigned i = 0; i < MIN(changed, comparison->most_rows); i++)
		add_line(&table, comparison, &all[i], grouping);
	table_finish(&table, g_string_append_c(text, '\n'));
	if (changed > comparison->most_rows)
		g_string_append_printf(text, "(%u more changed; --top 0 shows all)\n",
		                       changed - comparison->most_rows);
}

static void append_trace(GString *text, const char *heading, const struct report *report)
{
	g_autofree char *summary = report_summary(report);
	g_auto(GStrv) lines = g_strsplit(g_strchomp(summary), "\n", 0);
	for (char **line = lines; *line; line++)
		g_string_append_printf(text, "%-8s%s\n", line == lines ? heading : "", *line);
}

static struct figure time_figure(double nanoseconds)
{
	return text_time((uint64_t)nanoseconds);
}

static void add_headline(struct table *table, const char *name, const char *about,
                         struct figure (*format)(double), double before, double after)
{
	const double change = fabs(after - before);
	const char *sign = after > before ? "+" : "-";
	g_autofree char *from = g_strconcat(about, format(before).text, NULL),
	                *to = g_strconcat(about, format(after).text, NULL),
	                *by = g_strconcat(about, sign, format(change).text, NULL),
	                *share = g_strdup_printf("%s%.1f%%", sign,
	                                         floor(1000 * change / MAX(before, 1)) / 10);
	const char *cells[] = {from, to, change > 0 ? by : "0",
	                       change > 0 && before > 0 ? share : "", name};
	for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
		table_add(table, cells[i]);
}

static void append_headlines(GString *text, const struct report *before, const struct report *after)
{
	if (before->sizeless || after->sizeless)
		return;
	struct table table =
	        table_new((const char *[]){"before", "after", "change", "by", "figure", NULL});
	add_headline(&table, "live at the peak", before->sample || after->sample ? "~" : "",
	             text_bytes, before->total.peak_bytes, after->total.peak_bytes);
	add_headline(&table, "largest heap", "", text_bytes, (double)before->peak_heap_size,
	             (double)after->peak_heap_size);
	add_headline(&table, "collector's time", "", time_figure, (double)before->collector_ns,
	             (double)after->collector_ns);
	table_finish(&table, text);
	if (before->peak.may_be_missed || after->peak.may_be_missed)
		text_append_paragraph(text, "Note: ",
		                      "Collections were rare, so the true peak may be far higher. "
		                      "Record with --heap to measure it.");
	g_string_append_c(text, '\n');
}

char *diff_text(const struct comparison *comparison)
{
	const struct report *before = comparison->before, *after = comparison->after;
	const struct row totals[] = {{.name = "total", .tally = before->total},
	                             {.name = "total", .tally = after->total}};
	g_autoptr(GString) tables = g_string_new("\n");
	append_headlines(tables, before, after);
	struct table table = start_table("after, and the change from before");
	add_line(&table, comparison, &(struct pair){totals, totals + 1}, BY_TYPE);
	table_finish(&table, tables);
	append_changes(tables, comparison, after->grouping);
	if (comparison->adds_sites)
		append_changes(tables, comparison, BY_SITE);
	/* The headings are made last, because naming the sites may add notes. */
	GString *text = g_string_new(NULL);
	append_trace(text, "Before:", before);
	append_trace(text, "After:", after);
	return g_string_free(g_string_append(text, tables->str), FALSE);
}
