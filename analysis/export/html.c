/*
 * One page that needs no other file. Its size follows the budgets here and not the trace: each list
 * takes its most important rows until its budget is spent, and sums the rest into a last row.
 * page/data.js reads what is written here.
 */
#include "export.h"
#include "findings/findings.h"
#include "history.h"
#include "names.h"
#include "origins.h"
#include "page.h"
#include "report/view_json.h"
#include "retention.h"
#include "tune/tune.h"

enum {
	LIST_BUDGET = 1200 * 1000, /* bytes, for each of three lists */
	TEXT_BUDGET = 100 * 1000,  /* for each of the findings, caveats and chart labels */
	PATH_BUDGET = 400 * 1000,
	FINDINGS_SHOWN = 8,
	TYPES_CHARTED = 8,
	COLLECTION_MARKS = 600,
};

struct writer {
	struct report *report;
	const struct history *history;
	unsigned bins, types_listed;
	GHashTable *frame_numbers, *type_numbers; /* by name, from 1 */
	struct generation generations[HISTORY_BINS];
};

static void push(json_t *array, double value)
{
	json_array_append_new(array, json_integer(whole_number(value)));
}

/* Rows */

/* For each bin with births: its number, and the measures. */
static json_t *cells_json(const struct writer *writer)
{
	json_t *cells = json_array();
	for (unsigned bin = 0; bin < writer->bins; bin++) {
		const double *measures = writer->generations[bin].measures;
		if (measures[MEASURE_BORN] <= 0)
			continue;
		push(cells, bin);
		for (enum measure measure = MEASURE_DIED; measure < MEASURES; measure++)
			push(cells, measures[measure]);
	}
	return cells;
}

/* Triples of a bin, a bucket of time and a count. */
static json_t *lifetimes_json(const struct writer *writer, bool of_alive)
{
	json_t *triples = json_array();
	for (unsigned bin = 0; bin < writer->bins; bin++) {
		const struct generation *generation = &writer->generations[bin];
		const double *counts = of_alive ? generation->ages : generation->lifetimes;
		for (unsigned bucket = 0; bucket < TIME_BUCKETS; bucket++) {
			if (counts[bucket] <= 0)
				continue;
			push(triples, bin);
			push(triples, bucket);
			push(triples, counts[bucket]);
		}
	}
	return triples;
}

static void describe_type(struct writer *writer, const struct row *row, json_t *object)
{
	json_object_set_new(object, "name", page_text(row->name));
	g_hash_table_insert(writer->type_numbers, g_strdup(row->name),
	                    GUINT_TO_POINTER(g_hash_table_size(writer->type_numbers) + 1));
	json_object_set_new(object, "lifetimes", lifetimes_json(writer, false));
	json_object_set_new(object, "ages", lifetimes_json(writer, true));
}

static void describe_site(struct writer *writer, const struct row *row, json_t *object)
{
	json_object_set_new(object, "name", page_text(row->name));
	if (!row->types)
		return;
	json_object_set_new(object, "function", page_text(row->function));
	json_t *types = json_array();
	FOR_EACH (const char, type, row->types) {
		const unsigned number =
		        GPOINTER_TO_UINT(g_hash_table_lookup(writer->type_numbers, type));
		if (number && number <= writer->types_listed)
			push(types, number - 1);
	}
	json_object_set_new(object, "types", types);
	json_object_set_new(object, "type_count", json_integer(row->types->len));
}

/* A frame is its name at its first use, and from then on its number. */
static json_t *frame_json(struct writer *writer, const char *name)
{
	const size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(writer->frame_numbers, name));
	if (number)
		return json_integer((json_int_t)number - 1);
	g_hash_table_insert(writer->frame_numbers, g_strdup(name),
	                    GSIZE_TO_POINTER(g_hash_table_size(writer->frame_numbers) + 1));
	return page_text(name);
}

static void describe_origin(struct writer *writer, const struct row *row, json_t *object)
{
	if (row->name) { /* the sum of the rest */
		json_object_set_new(object, "path", json_pack("[s]", row->name));
		return;
	}
	const struct origin *origin =
	        (const void *)((const char *)row - offsetof(struct origin, own));
	g_autoptr(GArray) path = origin_path(origin, writer->report);
	json_t *frames = json_array();
	FOR_EACH_LOCATION (location, path) {
		g_autoptr(GString) name = g_string_new(NULL);
		location_append(name, location);
		json_array_append_new(frames, frame_json(writer, name->str));
	}
	json_object_set_new(object, "path", frames);
}

typedef void describer(struct writer *writer, const struct row *row, json_t *object);

static json_t *row_json(struct writer *writer, const struct row *row, describer *describe)
{
	memset(writer->generations, 0, sizeof writer->generations);
	history_add_generations(row->sites, writer->generations);
	json_t *object = json_pack("{so}", "cells", cells_json(writer));
	describe(writer, row, object);
	return object;
}

/* Its largest share of anything, so that a small leak is not lost among the churn. */
static double importance(const struct row *row, const struct tally *total)
{
	double most = 0;
	for (enum measure measure = 0; measure < MEASURES; measure++)
		most = MAX(most,
		           measure_of(&row->tally, measure) / MAX(measure_of(total, measure), 1));
	return most;
}

static int most_important_first(const void *left, const void *right, void *total)
{
	const double a = importance(*(struct row *const *)left, total),
	             b = importance(*(struct row *const *)right, total);
	return (a < b) - (a > b);
}

static json_t *rest_json(struct writer *writer, const GPtrArray *rows, unsigned first,
                         describer *describe)
{
	g_autofree char *name = g_strdup_printf("(%u more)", rows->len - first);
	g_autoptr(GPtrArray) sites = g_ptr_array_new();
	for (unsigned i = first; i < rows->len; i++)
		g_ptr_array_extend(sites, ((struct row *)rows->pdata[i])->sites, NULL, NULL);
	json_t *object = row_json(writer, &(struct row){.name = name, .sites = sites}, describe);
	json_object_set_new(object, "rest", json_true());
	return object;
}

static json_t *list_json(struct writer *writer, const GPtrArray *all, describer *describe)
{
	g_autoptr(GPtrArray) rows = g_ptr_array_new();
	g_ptr_array_extend(rows, (GPtrArray *)all, NULL, NULL);
	g_ptr_array_sort_with_data(rows, most_important_first, &writer->report->total);
	json_t *list = json_array();
	size_t budget = LIST_BUDGET;
	unsigned kept = 0;
	while (kept < rows->len &&
	       page_append(list, row_json(writer, rows->pdata[kept], describe), &budget))
		kept++;
	if (kept < rows->len)
		json_array_append_new(list, rest_json(writer, rows, kept, describe));
	return list;
}

static json_t *origins_json(struct writer *writer)
{
	g_autoptr(GPtrArray) origins = origins_find(writer->report), rows = g_ptr_array_new();
	FOR_EACH (struct origin, origin, origins)
		g_ptr_array_add(rows, &origin->own);
	return list_json(writer, rows, describe_origin);
}

/* The chart of the heap */

struct band {
	const struct row *type;
	double live[HISTORY_BINS], highest;
};

static int highest_first(const void *left, const void *right)
{
	const struct band *a = left, *b = right;
	return (a->highest < b->highest) - (a->highest > b->highest);
}

static json_t *band_json(const struct writer *writer, const char *name, const double *values)
{
	json_t *array = json_array();
	for (unsigned bin = 0; bin < writer->bins; bin++)
		push(array, values[bin]);
	return json_pack("{so so}", "name", name ? page_text(name) : json_null(), "bytes", array);
}

static json_t *bands_json(const struct writer *writer)
{
	const GPtrArray *types = report_rows(writer->report, BY_TYPE);
	g_autofree struct band *bands = g_new0(struct band, types->len + 1);
	for (unsigned i = 0; i < types->len; i++) {
		bands[i].type = types->pdata[i];
		history_add_live(writer->history, bands[i].type->sites, bands[i].live);
		for (unsigned bin = 0; bin < writer->bins; bin++)
			bands[i].highest = MAX(bands[i].highest, bands[i].live[bin]);
	}
	qsort(bands, types->len, sizeof *bands, highest_first);
	json_t *list = json_array();
	struct band *band = bands, rest = {0};
	for (size_t budget = TEXT_BUDGET;
	     band < bands + TYPES_CHARTED && band->highest > 0 &&
	     page_append(list, band_json(writer, band->type->name, band->live), &budget);)
		band++;
	const bool has_rest = band->highest > 0;
	for (; band->highest > 0; band++)
		for (unsigned bin = 0; bin < writer->bins; bin++)
			rest.live[bin] += band->live[bin];
	if (has_rest)
		json_array_append_new(list, band_json(writer, NULL, rest.live));
	return list;
}

static json_t *uncollected_json(const struct writer *writer)
{
	const struct history *history = writer->history;
	json_t *array = json_array();
	for (uint64_t bin = 0, from = history->start; bin < writer->bins;
	     bin++, from += history->width)
		push(array, timeline_peak(&writer->report->model->uncollected, from,
		                          from + history->width));
	return array;
}

/* Pauses too close to tell apart share a mark, which is at the longest. */
static json_t *marks_json(const struct writer *writer)
{
	const struct history *history = writer->history;
	const uint64_t width = (history->end - history->start) / COLLECTION_MARKS + 1;
	struct mark {
		uint64_t time, pause, count;
	} marks[COLLECTION_MARKS] = {0};
	FOR_EACH (struct process, process, writer->report->model->processes)
		FOR_EACH_PAUSE (pause, process) {
			const uint64_t time = pause->time - MIN(pause->time, history->start);
			struct mark *mark = &marks[MIN(time / width, COLLECTION_MARKS - 1)];
			if (!mark->count++ || pause->length > mark->pause)
				*mark = (struct mark){time, pause->length, mark->count};
		}
	json_t *list = json_array();
	for (const struct mark *mark = marks; mark < marks + COLLECTION_MARKS; mark++)
		if (mark->count)
			json_array_append_new(list,
			                      json_pack("[III]", whole_number((double)mark->time),
			                                whole_number((double)mark->pause),
			                                (json_int_t)mark->count));
	return list;
}

/* Words */

/* The page itself is where some findings' commands lead. */
static json_t *findings_list(const struct report *report)
{
	json_t *list = json_array();
	size_t budget = TEXT_BUDGET;
	FOR_EACH (struct finding, finding, report->findings)
		if (json_array_size(list) < FINDINGS_SHOWN)
			page_append(list,
			            json_pack("{ss ss?}", "text", finding->sentence, "command",
			                      g_str_has_prefix(finding->command, "gclife export")
			                              ? NULL
			                              : finding->command),
			            &budget);
	return list;
}

static json_t *caveats_list(const struct report *report)
{
	g_auto(GStrv) caveats = export_caveats(report);
	json_t *list = json_array();
	size_t budget = TEXT_BUDGET;
	for (char **caveat = caveats; *caveat; caveat++)
		page_append(list, page_text(*caveat), &budget);
	return list;
}

static json_t *buckets_json(void)
{
	json_t *array = json_array();
	for (unsigned bucket = 0; bucket < TIME_BUCKETS; bucket++)
		push(array, (double)time_bucket_start(bucket));
	return array;
}

static void set(json_t *data, const char *key, json_t *value)
{
	json_object_set_new(data, key, value);
}

static json_t *head_json(const struct writer *writer)
{
	const struct report *report = writer->report;
	const struct process *first = report->model->processes->pdata[0];
	return json_pack("{so si ss? sb sb sI sI si sI so}", "program", page_text(first->program),
	                 "processes", report->model->processes->len, "warning",
	                 export_warning(report), "estimated", report->sample != 0, "sizeless",
	                 report->sizeless, "duration", whole_number((double)report->duration),
	                 "collections", (json_int_t)report->collections, "bins", writer->bins,
	                 "width", whole_number((double)writer->history->width), "buckets",
	                 buckets_json());
}

static void write_html(struct exporter *exporter, GString *out)
{
	struct report *report = exporter->report;
	g_autoptr(GHashTable)
	        frame_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	        type_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree struct writer *writer = g_new0(struct writer, 1);
	writer->report = report;
	writer->history = exporter->history;
	writer->bins = history_close(exporter->history, exporter->model);
	writer->frame_numbers = frame_numbers;
	writer->type_numbers = type_numbers;
	findings_add(report, exporter->folders);
	json_t *data = head_json(writer);
	set(data, "bands", bands_json(writer));
	set(data, "uncollected", uncollected_json(writer));
	set(data, "marks", marks_json(writer));
	json_t *types = list_json(writer, report_rows(report, BY_TYPE), describe_type);
	const size_t listed = json_array_size(types);
	writer->types_listed = (unsigned)listed -
	                       (json_object_get(json_array_get(types, listed - 1), "rest") != NULL);
	set(data, "types", types);
	set(data, "sites", list_json(writer, report_rows(report, BY_SITE), describe_site));
	set(data, "origins", origins_json(writer));
	set(data, "retention", retention_json(exporter->model, report->symbols, PATH_BUDGET));
	set(data, "heap_parts", heap_parts_json(report));
	struct tune *tune = tune_new(exporter->model, (struct tune_question){0});
	set(data, "tune", tune_json(tune));
	json_object_del(json_object_get(data, "tune"), "problems"); /* they are among the caveats */
	tune_free(tune);
	set(data, "findings", findings_list(report));
	set(data, "findings_in_all", json_integer(report->findings->len));
	set(data, "caveats", caveats_list(report)); /* last, since naming code may add notes */
	page_write(data, out);
}

static void prepare_html(struct exporter *exporter, struct interests *interests)
{
	exporter->history = history_new(&interests->objects);
	interests->heap = true;
}

const struct format html_format = {"html", prepare_html, write_html};
