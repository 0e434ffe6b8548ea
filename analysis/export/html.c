/*
 * Exports a self-contained HTML page. Each part has a budget, so the page's size does not grow with
 * the trace. page/data.js reads the data that this file, retention.c and page_*.c write.
 */
#include "export.h"
#include "findings/findings.h"
#include "model/found.h"
#include "page.h"
#include "page_chart.h"
#include "page_rows.h"
#include "report/heap_parts.h"
#include "report/memory.h"
#include "report/survey.h"
#include "retention.h"
#include "text/json.h"
#include "text/text.h"
#include "tune/tune.h"

#include <malloc.h>

enum { FINDINGS_SHOWN = 8 };

static json_t *text_or_null(const char *text)
{
	return text ? page_text(text) : json_null();
}

/* A finding's command is left out if it would only export this page. */
static json_t *finding_json(const struct finding *finding)
{
	const bool is_export = g_str_has_prefix(finding->command, "gclife export");
	return json_pack("{ss ss ss so so so so so}", "kind", finding_kind_names[finding->kind],
	                 "share", text_share(finding->stake.share, 1).text, "share_of",
	                 whole_names[finding->stake.whole], "text", page_text(finding->sentence),
	                 "command", text_or_null(is_export ? NULL : finding->command), "name",
	                 text_or_null(finding->name), "site", text_or_null(finding->site), "holder",
	                 text_or_null(finding->holder));
}

static json_t *findings_list(const struct report *report)
{
	json_t *list = json_array();
	size_t budget = PAGE_TEXT_BUDGET;
	FOR_EACH (struct finding, finding, report->findings)
		if (json_array_size(list) < FINDINGS_SHOWN)
			page_append(list, finding_json(finding), &budget);
	return list;
}

static json_t *caveats_list(const struct report *report)
{
	g_auto(GStrv) caveats = export_caveats(report);
	json_t *list = json_array();
	size_t budget = PAGE_TEXT_BUDGET;
	for (char **caveat = caveats; *caveat; caveat++)
		page_append(list, page_text(*caveat), &budget);
	return list;
}

static json_t *buckets_json(void)
{
	json_t *array = json_array();
	for (unsigned bucket = 0; bucket < TIME_BUCKETS; bucket++)
		page_add_number(array, (double)time_bucket_start(bucket));
	return array;
}

static json_t *survey_text(const struct model *model)
{
	g_autoptr(GString) text = g_string_new(NULL);
	survey_append(text, model);
	return page_text(text->str);
}

static json_t *memory_text(const struct report *report)
{
	g_autoptr(GString) text = g_string_new(NULL);
	memory_append_peak(text, report);
	return page_text(text->str);
}

static void set(json_t *data, const char *key, json_t *value)
{
	json_object_set_new(data, key, value);
}

static json_t *head_json(const struct report *report, const struct history *history, unsigned bins)
{
	const struct process *first = report->model->processes->pdata[0];
	return json_pack("{so si ss? sb sb sI sI si sI so}", "program", page_text(first->program),
	                 "processes", report->model->processes->len, "warning",
	                 export_warning(report), "estimated", report->sample != 0, "sizeless",
	                 report->sizeless, "duration", whole_number((double)report->duration),
	                 "collections", (json_int_t)report->collections, "bins", bins, "width",
	                 whole_number((double)history->width), "buckets", buckets_json());
}

static void write_html(struct exporter *exporter, GString *out)
{
	struct report *report = exporter->report;
	const unsigned bins = history_close(exporter->history, exporter->model);
	findings_add(report, exporter->folders);
	json_t *data = head_json(report, exporter->history, bins);
	set(data, "snapshot_only", json_boolean(model_is_only_snapshots(exporter->model)));
	set(data, "survey", survey_text(exporter->model));
	page_chart_add(data, report, exporter->history, bins);
	struct page_rows *rows = page_rows_add(data, report, exporter->history, bins);
	g_clear_pointer(&exporter->history, history_free);
	malloc_trim(0); /* the heap's graph is mapped separately, and so cannot reuse that memory */
	set(data, "retention", retention_json(exporter->model, report->symbols, rows));
	page_rows_free(rows);
	set(data, "memory", memory_json(report, HISTORY_BINS));
	set(data, "memory_text", memory_text(report));
	set(data, "heap_parts", heap_parts_json(report));
	struct tune *tune = tune_new(exporter->model, (struct tune_question){0});
	set(data, "tune", tune_json(tune));
	/* The caveats already list them. */
	json_object_del(json_object_get(data, "tune"), "problems");
	tune_free(tune);
	set(data, "findings", findings_list(report));
	set(data, "findings_in_all", json_integer(report->findings->len));
	set(data, "caveats", caveats_list(report)); /* last, since naming code may add notes */
	page_write(data, out);
}

static void prepare_html(struct exporter *exporter, struct interests *interests)
{
	exporter->history = history_new(&interests->objects);
	interests->heap = interests->stacks = true;
}

const struct format html_format = {"html", prepare_html, write_html, NULL};
