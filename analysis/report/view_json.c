/* The report as JSON. gclife-report(1) lists the keys; they are only ever added to. */
#include "heap_parts.h"
#include "memory.h"
#include "names/names.h"
#include "rows.h"
#include "survey.h"
#include "text/json.h"
#include "text/text.h"

static json_t *distribution(const double *buckets, unsigned count, uint64_t (*start)(unsigned))
{
	json_t *array = json_array();
	for (unsigned i = 0; i < count; i++)
		if (whole_number(buckets[i]) > 0)
			json_array_append_new(
			        array,
			        json_pack("{sI so sI}", "from", (json_int_t)start(i), "below",
			                  i + 1 < count ? json_integer((json_int_t)start(i + 1))
			                                : json_null(),
			                  "count", whole_number(buckets[i])));
	return array;
}

static json_t *times(const double *buckets)
{
	return distribution(buckets, TIME_BUCKETS, time_bucket_start);
}

static json_t *survivals(const double *buckets)
{
	return distribution(buckets, SURVIVAL_BUCKETS, survival_bucket_start);
}

static json_t *tally_json(const char *name, const struct tally *tally,
                          const struct lifetimes *lifetimes)
{
	json_t *object = json_pack(
	        "{ss sI sI sI sI sI sI sI so so so so so}", "name", name, "born",
	        whole_number(tally->born), "died", whole_number(tally->died), "freed",
	        whole_number(tally->freed), "alive", whole_number(tally->alive), "bytes",
	        whole_number(tally->bytes), "alive_bytes", whole_number(tally->alive_bytes),
	        "peak_bytes", whole_number(tally->peak_bytes), "lifetime_at_least_ns",
	        times(lifetimes->lived_at_least), "lifetime_at_most_ns",
	        times(lifetimes->lived_at_most), "collections_survived",
	        survivals(lifetimes->survived), "alive_age_ns", times(lifetimes->age),
	        "alive_collections_survived", survivals(lifetimes->alive_survived));
	json_object_set_new(object, "older", json_integer(whole_number(tally->older)));
	json_object_set_new(object, "older_bytes", json_integer(whole_number(tally->older_bytes)));
	return object;
}

static guint location_hash(const void *key)
{
	const struct location *location = key;
	return g_direct_hash(location->function) * 31 + (guint)location->line;
}

static gboolean location_equal(const void *left, const void *right)
{
	const struct location *a = left, *b = right;
	return a->function == b->function && a->file == b->file && a->line == b->line &&
	       a->module == b->module && a->inlined == b->inlined;
}

/* Returns the text of one item of a row's "frames". `texts` remembers it, by the location. */
static const char *frame_text(GHashTable *texts, const struct location *frame)
{
	char *known = g_hash_table_lookup(texts, frame);
	if (known)
		return known;
	GString *text = format_json(json_pack("{ss ss? so ss sb}", "function", frame->function,
	                                      "file", frame->file, "line",
	                                      frame->file ? json_integer(frame->line) : json_null(),
	                                      "module", frame->module, "inlined", frame->inlined),
	                            0);
	text = text ? text : g_string_new("null");
	g_string_prepend_c(text, '\n');
	g_string_replace(text, "\n", "\n  ", 0);
	g_hash_table_insert(texts, g_memdup2(frame, sizeof *frame),
	                    known = g_string_free(text, FALSE));
	return known;
}

/*
 * Adds the key "frames" to the text of a row. The same few frames make up millions of stacks, so
 * each is formatted only once.
 */
static void append_frames(GString *row, const GArray *frames, GHashTable *texts)
{
	g_string_truncate(row, row->len - strlen("\n}"));
	g_string_append(row, ",\n \"frames\": [");
	for (unsigned i = 0; i < frames->len; i++) {
		if (i)
			g_string_append_c(row, ',');
		g_string_append(
		        row,
		        frame_text(texts, &g_array_index(frames, struct named_frame, i).location));
	}
	g_string_append(row, frames->len ? "\n ]\n}" : "]\n}");
}

static json_t *inner_json(const struct report *report, const struct row *row)
{
	g_autoptr(GPtrArray) places = g_ptr_array_new();
	FOR_EACH (struct site, site, row->sites) {
		const char *inner = names_inner(report->symbols, site);
		if (!g_ptr_array_find(places, inner, NULL))
			g_ptr_array_add(places, (void *)inner);
	}
	return texts_json(places);
}

static json_t *row_json(const struct report *report, const struct row *row)
{
	g_autofree char *name = row_full_name(report, row);
	struct lifetimes lifetimes = {0};
	row_add_lifetimes(row, &lifetimes);
	json_t *object = tally_json(name, &row->tally, &lifetimes);
	if (report->grouping == BY_SITE || report->grouping == BY_STACK)
		json_object_set_new(object, "types", texts_json(row->types));
	if (report->grouping == BY_SITE) {
		json_object_set_new(object, "function", json_string(row->function));
		json_object_set_new(object, "inner", inner_json(report, row));
	}
	if (report->grouping == BY_STACK)
		json_object_set_new(object, "truncated", json_boolean(row_is_truncated(row)));
	return object;
}

static json_t *total_json(const struct report *report)
{
	struct lifetimes lifetimes = {0};
	FOR_EACH (struct row, row, report->rows)
		row_add_lifetimes(row, &lifetimes);
	return tally_json("total", &report->total, &lifetimes);
}

static json_t *processes_json(const struct model *model)
{
	json_t *array = json_array();
	FOR_EACH (struct process, process, model->processes)
		json_array_append_new(array,
		                      json_pack("{si ss ss ss sb ss so* so}", "pid", process->pid,
		                                "program", process->program, "events",
		                                process->packed ? "packed" : "plain", "deaths",
		                                process->deaths, "ended", process->ended, "host",
		                                process->machine, "heap", survey_json(process),
		                                "memory", memory_json_of_process(process)));
	return array;
}

static json_t *timeline_json(const struct report *report)
{
	json_t *array = json_array();
	for (const struct column *column = report->columns;
	     column < report->columns + REPORT_COLUMNS; column++)
		json_array_append_new(
		        array, json_pack("{sI sI sI}", "end_ns", (json_int_t)column->end,
		                         "live_bytes", whole_number(column->live),
		                         "uncollected_bytes", whole_number(column->uncollected)));
	return array;
}

static json_t *findings_json(const struct report *report)
{
	json_t *array = json_array();
	FOR_EACH (struct finding, finding, report->findings) {
		json_t *evidence = json_object();
		for (const struct evidence *item = finding->evidence; item->key; item++)
			json_object_set_new(evidence, item->key,
			                    json_integer(whole_number(item->value)));
		json_array_append_new(
		        array,
		        json_pack("{ss ss? si ss ss sb sf ss so ss* ss* so*}", "kind",
		                  finding_kind_names[finding->kind], "name", finding->name, "pid",
		                  finding->pid, "text", finding->sentence, "command",
		                  finding->command, "exact",
		                  model_is_complete(report->model) && !report->sample, "share",
		                  finding->stake.share, "share_of",
		                  whole_names[finding->stake.whole], "evidence", evidence, "site",
		                  finding->site, "holder", finding->holder, "grows_with_it",
		                  finding->folded ? texts_json(finding->folded) : NULL));
		json_object_update_new(json_array_get(array, json_array_size(array) - 1),
		                       json_pack("{ss* ss so}", "waits_in", finding->waits_in,
		                                 "host", finding->host, "hosts",
		                                 texts_json(finding->hosts)));
	}
	return array;
}

static json_t *head_json(const struct report *report)
{
	const struct model *model = report->model;
	json_t *pauses = json_pack("{sI sI sI}", "total_ns", (json_int_t)report->pauses.total,
	                           "median_ns", (json_int_t)report->pauses.median, "longest_ns",
	                           (json_int_t)report->pauses.longest);
	json_t *root = json_pack(
	        "{sb sI so so sb sI sI sI sI so so ss so so}", "complete", model_is_complete(model),
	        "lost_events", (json_int_t)model->lost_events, "problems",
	        texts_json(model->problems), "notes", texts_json(model->notes), "estimated",
	        report->sample != 0, "sample_bytes", (json_int_t)report->sample, "duration_ns",
	        (json_int_t)report->duration, "collections", (json_int_t)report->collections,
	        "peak_heap_bytes", (json_int_t)report->peak_heap_size, "pauses", pauses,
	        "processes", processes_json(model), "by", grouping_names[report->grouping], "total",
	        total_json(report), "timeline", timeline_json(report));
	json_object_set_new(root, "peak",
	                    json_pack("{sI sI sb}", "at_ns", (json_int_t)report->peak.at,
	                              "at_most_bytes", whole_number(report->peak.at_most),
	                              "may_be_missed", report->peak.may_be_missed));
	json_object_set_new(root, "memory", memory_json(report, REPORT_COLUMNS));
	json_object_set_new(root, "heap_parts", heap_parts_json(report));
	if (report->findings)
		json_object_set_new(root, "findings", findings_json(report));
	return root;
}

/* Frees the text, which is null if it could not be made. */
static bool put(FILE *out, const char *lead, GString *text)
{
	g_autoptr(GString) owned = text;
	return owned && fputs(lead, out) != EOF && fputs(owned->str, out) != EOF;
}

static GString *row_text(const struct report *report, const struct row *row,
                         GHashTable *frame_texts)
{
	GString *text = format_json(row_json(report, row), 0);
	g_autoptr(GArray) frames =
	        text && report->grouping == BY_STACK ? row_frames(report, row) : NULL;
	if (frames)
		append_frames(text, frames, frame_texts);
	return text;
}

bool report_json(const struct report *report, FILE *out)
{
	g_autoptr(GHashTable) frame_texts =
	        g_hash_table_new_full(location_hash, location_equal, g_free, g_free);
	bool is_put = put(out, "{",
	                  format_json(head_json(report), JSON_EMBED | JSON_REAL_PRECISION(4))) &&
	              fputs(", \"rows\": [", out) != EOF;
	for (unsigned i = 0; is_put && i < report->rows->len; i++)
		is_put = put(out, i ? ",\n" : "\n",
		             row_text(report, report->rows->pdata[i], frame_texts));
	return is_put && fputs("]\n}\n", out) != EOF;
}
