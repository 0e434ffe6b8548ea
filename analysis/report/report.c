#include "report.h"

#include "failure.h"
#include "heap_parts.h"
#include "model/found.h"
#include "model/summaries.h"
#include "names/names.h"
#include "names/selection.h"
#include "rows.h"

const char *const grouping_names[GROUPINGS] = {"type",    "site", "stack", "thread",
                                               "process", "host", "tag"};

const char *const finding_kind_names[FINDING_KINDS] = {"finalizer_cycle",
                                                       "growth",
                                                       "large_blocks",
                                                       "peak",
                                                       "pauses",
                                                       "churn",
                                                       "fragmentation",
                                                       "scanned_data",
                                                       "gc_time",
                                                       "hidden_pointer",
                                                       "native_growth",
                                                       "finalizer_backlog",
                                                       "unreturned_memory",
                                                       "stacks",
                                                       "large_roots",
                                                       "black_listing",
                                                       "lock_contention",
                                                       "collection_disabled"};

const char *const whole_names[WHOLES] = {"heap",   "run",         "bytes",
                                         "memory", "descriptors", "marking"};

bool grouping_named(const char *name, enum grouping *grouping, GError **error)
{
	for (*grouping = BY_TYPE; *grouping < GROUPINGS; ++*grouping)
		if (!name || strcmp(name, grouping_names[*grouping]) == 0)
			return true;
	return fail(error, "--by %s: choose type, site, stack, thread, process, host or tag", name);
}

static const struct collection *collection_at(const struct process *process, unsigned index)
{
	return &g_array_index(process->collections, struct collection, index);
}

static int ascending(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;
	return (*a > *b) - (*a < *b);
}

/* Adds the collections that only a summary counts. Their pauses are not in the median. */
static void add_earlier_collections(struct report *report, const struct process *process)
{
	const struct summary_head *head = &process->summaries->head;
	uint64_t count = 0, paused = 0;
	FOR_EACH_ITEM (const struct collection, collection, process->collections)
		count += !collection->census;
	FOR_EACH_ITEM (const struct pause, pause, process->pauses)
		paused += pause->length;
	report->collections += head->collections - MIN(head->collections, count);
	report->collector_ns +=
	        head->collector_ns - MIN(head->collector_ns, process_collector_ns(process));
	report->pauses.total += head->pause_ns - MIN(head->pause_ns, paused);
	report->pauses.longest = MAX(report->pauses.longest, head->longest_pause);
	report->peak_heap_size = MAX(report->peak_heap_size, head->largest_heap);
}

static void sum_collections(struct report *report)
{
	g_autoptr(GArray) pauses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	FOR_EACH (struct process, process, report->model->processes) {
		for (unsigned i = 0; i < process->collections->len; i++) {
			const struct collection *collection = collection_at(process, i);
			report->peak_heap_size = MAX(report->peak_heap_size, collection->heap_size);
			report->collections += !collection->census;
		}
		if (process->found)
			report->peak_heap_size =
			        MAX(report->peak_heap_size, process->found->survey.heap_size);
		report->collector_ns += process_collector_ns(process);
		if (process->summaries)
			add_earlier_collections(report, process);
		FOR_EACH_ITEM (const struct pause, pause, process->pauses) {
			g_array_append_val(pauses, pause->length);
			report->pauses.total += pause->length;
		}
	}
	if (!pauses->len)
		return;
	g_array_sort(pauses, ascending);
	report->pauses.median = g_array_index(pauses, uint64_t, pauses->len / 2);
	report->pauses.longest =
	        MAX(report->pauses.longest, g_array_index(pauses, uint64_t, pauses->len - 1));
}

/*
 * The survivors of one collection may become garbage at any time before the next. So in between,
 * no more counts as live than the next one left, or than the program freed itself.
 */
static double live_from(const struct process *process, unsigned index, uint64_t time)
{
	const struct collection *last = collection_at(process, index);
	if (last->time >= time)
		return last->live_bytes;
	return index + 1 < process->collections->len
	               ? MIN(last->live_bytes, last[1].live_bytes + (double)last[1].collector.freed)
	               : 0;
}

static void add_live_bytes(struct report *report, const struct process *process, uint64_t start)
{
	unsigned seen = 0;
	uint64_t from = start;
	for (struct column *column = report->columns; column < report->columns + REPORT_COLUMNS;
	     column++) {
		while (seen < process->collections->len &&
		       collection_at(process, seen)->time < start + column->end)
			seen++;
		if (seen && from <= process->last_time)
			column->live += MAX(live_from(process, seen - 1, from), 0);
		from = start + column->end;
	}
}

/* The older objects that the last snapshot found were alive all through the recording. */
static void add_older_bytes(struct report *report)
{
	for (unsigned i = 0; i < REPORT_COLUMNS; i++) {
		report->columns[i].live += report->total.older_bytes;
		report->columns[i].uncollected += report->total.older_bytes;
	}
}

static void add_summaries(struct report *report)
{
	uint64_t from = report->start;
	for (struct column *column = report->columns; column < report->columns + REPORT_COLUMNS;
	     from = report->start + column++->end) {
		double most = column->live;
		FOR_EACH (const struct process, process, report->model->processes) {
			if (!process->summaries)
				continue;
			const struct live_range range =
			        summaries_bytes_between(process, from, report->start + column->end);
			column->live += range.live;
			most += range.most;
		}
		column->uncollected = MAX(column->uncollected, most);
	}
}

static void fill_columns(struct report *report)
{
	uint64_t start = UINT64_MAX, end = 0;
	FOR_EACH (struct process, process, report->model->processes) {
		start = MIN(start, process_start_time(process));
		end = MAX(end, process->last_time);
	}
	report->start = start;
	report->duration = end - start;
	const uint64_t width = report->duration / REPORT_COLUMNS + 1;
	for (unsigned i = 0; i < REPORT_COLUMNS; i++)
		report->columns[i] = (struct column){
		        .end = (i + 1) * width,
		        .uncollected =
		                MAX(timeline_peak(&report->model->uncollected, start + i * width,
		                                  start + (i + 1) * width),
		                    0)};
	FOR_EACH (struct process, process, report->model->processes)
		if (!process->summaries)
			add_live_bytes(report, process, start);
	/*
	 * Objects freed since the last collection can bring the total below what that collection
	 * left.
	 */
	for (unsigned i = 0; i < REPORT_COLUMNS; i++)
		report->columns[i].live =
		        MIN(report->columns[i].live, report->columns[i].uncollected);
	add_summaries(report);
	add_older_bytes(report);
}

static void describe_peak(struct report *report, struct model *model)
{
	double highest = 0;
	FOR_EACH (struct process, process, model->processes) {
		const struct peak *peak = &process->peak;
		if (peak->bytes > highest)
			report->peak.at = peak->time - MIN(peak->time, report->start);
		highest = MAX(highest, peak->bytes);
		report->peak.at_most += peak->at_most;
		report->peak.may_be_missed |= peak_may_be_missed(process);
		if (peak->is_apportioned &&
		    (report->grouping == BY_THREAD || report->grouping == BY_TAG))
			model_say(model->notes,
			          "The peak was measured by a snapshot, which does not record %ss. "
			          "Where "
			          "several allocate at one site, their shares of the peak bytes "
			          "are estimates.",
			          grouping_names[report->grouping]);
	}
}

struct report *report_new(struct model *model, enum grouping grouping, symbols_unmangle *unmangle,
                          GError **error)
{
	if (grouping == BY_STACK && !model_has_stacks(model)) {
		if (!model_blames_damage(model, "call stacks", error))
			fail(error, "the trace has no call stacks; record it with --stacks");
		return NULL;
	}
	struct report *report = g_new0(struct report, 1);
	report->model = model;
	report->grouping = grouping;
	report->order = MEASURE_BYTES;
	report->symbols = symbols_new(model, unmangle);
	report->rows = rows_group(model, grouping, report->symbols);
	FOR_EACH (struct row, row, report->rows)
		tally_add(&report->total, &row->tally);
	FOR_EACH (struct process, process, model->processes) {
		report->sample = MAX(report->sample, process->sample);
		report->sizeless |= process->foreign;
	}
	if (model->interests.selection) {
		report_rows(report, BY_SITE); /* this applies the patterns, whatever the grouping */
		selection_explain(model->interests.selection, model);
	}
	if (grouping == BY_TYPE || grouping == BY_SITE || grouping == BY_STACK)
		names_note_addresses(model, report->symbols, grouping == BY_TYPE);
	sum_collections(report);
	fill_columns(report);
	describe_peak(report, model);
	report->heap_parts = heap_parts_over_time(report);
	return report;
}

const GPtrArray *report_rows(struct report *report, enum grouping grouping)
{
	if (grouping == report->grouping)
		return report->rows;
	if (!report->other_rows[grouping])
		report->other_rows[grouping] = rows_group(report->model, grouping, report->symbols);
	return report->other_rows[grouping];
}

void report_sort(struct report *report, enum measure order)
{
	rows_sort(report->rows, report->order = order);
}

void report_free(struct report *report)
{
	if (!report)
		return;
	for (size_t i = 0; i < GROUPINGS; i++)
		g_clear_pointer(&report->other_rows[i], g_ptr_array_unref);
	g_clear_pointer(&report->findings, g_ptr_array_unref);
	g_ptr_array_unref(report->rows);
	g_array_unref(report->heap_parts);
	symbols_free(report->symbols);
	g_free(report);
}
