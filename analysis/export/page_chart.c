#include "page_chart.h"

#include "page.h"
#include "text/json.h"

enum { COLLECTION_MARKS = 600 };

struct chart {
	struct report *report;
	const struct history *history;
	unsigned bins;
};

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
	json_object_set_new(data, "uncollected", uncollected_json(&chart));
	json_object_set_new(data, "marks", marks_json(&chart));
}
