#include "page_chart.h"

#include "page.h"
#include "text/json.h"

enum { TYPES_CHARTED = 8, COLLECTION_MARKS = 600 };

struct chart {
	struct report *report;
	const struct history *history;
	unsigned bins;
};

struct band {
	const struct row *type;
	double live[HISTORY_BINS], highest;
};

static int highest_first(const void *left, const void *right)
{
	const struct band *a = left, *b = right;
	return (a->highest < b->highest) - (a->highest > b->highest);
}

static json_t *band_json(const struct chart *chart, const char *name, const double *values)
{
	json_t *array = json_array();
	for (unsigned bin = 0; bin < chart->bins; bin++)
		page_add_number(array, values[bin]);
	return json_pack("{so so}", "name", name ? page_text(name) : json_null(), "bytes", array);
}

static json_t *bands_json(const struct chart *chart)
{
	const GPtrArray *types = report_rows(chart->report, BY_TYPE);
	g_autofree struct band *bands = g_new0(struct band, types->len + 1);
	for (unsigned i = 0; i < types->len; i++) {
		bands[i].type = types->pdata[i];
		history_add_live(chart->history, bands[i].type->sites, bands[i].live);
		for (unsigned bin = 0; bin < chart->bins; bin++)
			bands[i].highest = MAX(bands[i].highest, bands[i].live[bin]);
	}
	qsort(bands, types->len, sizeof *bands, highest_first);
	json_t *list = json_array();
	struct band *band = bands, rest = {0};
	for (size_t budget = PAGE_TEXT_BUDGET;
	     band < bands + TYPES_CHARTED && band->highest > 0 &&
	     page_append(list, band_json(chart, band->type->name, band->live), &budget);)
		band++;
	const bool has_rest = band->highest > 0;
	for (; band->highest > 0; band++)
		for (unsigned bin = 0; bin < chart->bins; bin++)
			rest.live[bin] += band->live[bin];
	if (has_rest)
		json_array_append_new(list, band_json(chart, NULL, rest.live));
	return list;
}

static json_t *uncollected_json(const struct chart *chart)
{
	const struct history *history = chart->history;
	json_t *array = json_array();
	for (uint64_t bin = 0, from = history->start; bin < chart->bins;
	     bin++, from += history->width)
		page_add_number(array, timeline_peak(&chart->report->model->uncollected, from,
		                                     from + history->width));
	return array;
}

/* Pauses too close to tell apart share one mark, which is placed at the longest of them. */
static json_t *marks_json(const struct chart *chart)
{
	const struct history *history = chart->history;
	const uint64_t width = (history->end - history->start) / COLLECTION_MARKS + 1;
	struct mark {
		uint64_t time, pause, count;
	} marks[COLLECTION_MARKS] = {0};
	FOR_EACH (struct process, process, chart->report->model->processes)
		FOR_EACH_ITEM (const struct pause, pause, process->pauses) {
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

void page_chart_add(json_t *data, struct report *report, const struct history *history,
                    unsigned bins)
{
	const struct chart chart = {report, history, bins};
	json_object_set_new(data, "bands", bands_json(&chart));
	json_object_set_new(data, "uncollected", uncollected_json(&chart));
	json_object_set_new(data, "marks", marks_json(&chart));
}
