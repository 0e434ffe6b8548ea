/* The report as JSON. gclife-report(1) lists the keys; they are only ever added to. */
#include "report.h"

#include <jansson.h>

/* Only a damaged trace can claim more than fits. */
static json_int_t whole(double value)
{
	return (json_int_t)CLAMP(value + 0.5, 0, 0x1p62);
}

static json_t *strings(const GPtrArray *texts)
{
	json_t *array = json_array();
	FOR_EACH (const char, text, texts)
		json_array_append_new(array, json_string(text));
	return array;
}

static json_t *distribution(const double *buckets, unsigned count, uint64_t (*start)(unsigned))
{
	json_t *array = json_array();
	for (unsigned i = 0; i < count; i++)
		if (buckets[i] > 0)
			json_array_append_new(
			        array,
			        json_pack("{sI so sI}", "from", (json_int_t)start(i), "below",
			                  i + 1 < count ? json_integer((json_int_t)start(i + 1))
			                                : json_null(),
			                  "count", whole(buckets[i])));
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

static json_t *tally_json(const char *name, const struct tally *tally)
{
	return json_pack("{ss sI sI sI sI sI sI so so so so so}", "name", name, "born",
	                 whole(tally->born), "died", whole(tally->died), "freed",
	                 whole(tally->freed), "alive", whole(tally->alive), "bytes",
	                 whole(tally->bytes), "alive_bytes", whole(tally->alive_bytes),
	                 "lifetime_at_least_ns", times(tally->lived_at_least),
	                 "lifetime_at_most_ns", times(tally->lived_at_most), "collections_survived",
	                 survivals(tally->survived), "alive_age_ns", times(tally->age),
	                 "alive_collections_survived", survivals(tally->alive_survived));
}

static json_t *frames_json(const GArray *frames)
{
	json_t *array = json_array();
	for (unsigned i = 0; i < frames->len; i++) {
		const struct location *frame = &g_array_index(frames, struct location, i);
		json_array_append_new(
		        array, json_pack("{ss ss? so ss sb}", "function", frame->function, "file",
		                         frame->file, "line",
		                         frame->file ? json_integer(frame->line) : json_null(),
		                         "module", frame->module, "inlined", frame->inlined));
	}
	return array;
}

static json_t *rows_json(const struct report *report)
{
	json_t *array = json_array();
	FOR_EACH (struct row, row, report->rows) {
		json_t *object = tally_json(row->name, &row->tally);
		if (report->grouping == BY_SITE || report->grouping == BY_STACK)
			json_object_set_new(object, "types", strings(row->types));
		if (report->grouping == BY_SITE)
			json_object_set_new(object, "function", json_string(row->function));
		if (row->frames)
			json_object_set_new(object, "frames", frames_json(row->frames));
		json_array_append_new(array, object);
	}
	return array;
}

static json_t *processes_json(const struct model *model)
{
	json_t *array = json_array();
	FOR_EACH (struct process, process, model->processes)
		json_array_append_new(array,
		                      json_pack("{si ss ss ss sb}", "pid", process->pid, "program",
		                                process->program, "events",
		                                process->packed ? "packed" : "plain", "deaths",
		                                process->deaths, "ended", process->ended));
	return array;
}

static json_t *timeline_json(const struct report *report)
{
	json_t *array = json_array();
	for (const struct column *column = report->columns;
	     column < report->columns + REPORT_COLUMNS; column++)
		json_array_append_new(array,
		                      json_pack("{sI sI sI}", "end_ns", (json_int_t)column->end,
		                                "live_bytes", whole(column->live),
		                                "uncollected_bytes", whole(column->uncollected)));
	return array;
}

char *report_json(const struct report *report)
{
	const struct model *model = report->model;
	json_t *pauses = json_pack("{sI sI sI}", "total_ns", (json_int_t)report->pauses.total,
	                           "median_ns", (json_int_t)report->pauses.median, "longest_ns",
	                           (json_int_t)report->pauses.longest);
	json_t *root = json_pack(
	        "{sb sI so so sb sI sI sI sI so so ss so so so}", "complete",
	        model_is_complete(model), "lost_events", (json_int_t)model->lost_events, "problems",
	        strings(model->problems), "notes", strings(model->notes), "estimated",
	        report->sample != 0, "sample_bytes", (json_int_t)report->sample, "duration_ns",
	        (json_int_t)report->duration, "collections", (json_int_t)report->collections,
	        "peak_heap_bytes", (json_int_t)report->peak_heap_size, "pauses", pauses,
	        "processes", processes_json(model), "by", grouping_names[report->grouping], "total",
	        tally_json("total", &report->total), "rows", rows_json(report), "timeline",
	        timeline_json(report));
	char *dumped = json_dumps(root, JSON_INDENT(1)), *text = g_strconcat(dumped, "\n", NULL);
	free(dumped);
	json_decref(root);
	return text;
}
