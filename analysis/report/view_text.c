/* Formats the report for a terminal. */
#include "chart.h"
#include "heap_parts.h"
#include "memory.h"
#include "model/found.h"
#include "names/names.h"
#include "rows.h"
#include "survey.h"
#include "text/short_names.h"
#include "text/text.h"

enum { DECADES_SHOWN = 6, SURVIVALS_SHOWN = 6, FRAMES_SHOWN = 12, FINDINGS_OF_A_KIND = 3 };

/* A row as the tables show it. */
struct line {
	char *name;
	struct tally tally;
	unsigned first, end; /* the rows that it sums */
};

static void clear_line(void *line)
{
	g_free(((struct line *)line)->name);
}

static char *line_name(const struct report *report, const struct row *row, unsigned number)
{
	GString *name = g_string_new(NULL);
	if (report->grouping == BY_STACK)
		g_string_printf(name, "stack %u", number);
	else
		text_append_name(name, row->name);
	if (report->grouping == BY_TYPE && *row->function &&
	    !g_str_has_prefix(row->name, row->function))
		text_append_name(g_string_append(name, " in "), row->function);
	if (report->grouping != BY_TYPE && row->types->len)
		text_append_name(g_string_append(name, "  "), row->types->pdata[0]);
	if (report->grouping != BY_TYPE && row->types->len > 1)
		g_string_append_printf(name, " and %u more", row->types->len - 1);
	return g_string_free(name, FALSE);
}

static GArray *lines_of(const struct report *report, unsigned most_rows)
{
	GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct line));
	g_array_set_clear_func(lines, clear_line);
	struct line rest = {.first = most_rows, .end = report->rows->len};
	for (unsigned i = 0; i < report->rows->len; i++) {
		const struct row *row = report->rows->pdata[i];
		if (i < most_rows)
			g_array_append_vals(
			        lines,
			        &(struct line){line_name(report, row, i + 1), row->tally, i, i + 1},
			        1);
		else
			tally_add(&rest.tally, &row->tally);
	}
	if (report->rows->len > most_rows) {
		rest.name = g_strdup_printf("(%u more; --top 0 shows all)",
		                            report->rows->len - most_rows);
		g_array_append_val(lines, rest);
	}
	return lines;
}

static struct lifetimes lifetimes_of(const struct report *report, const struct line *line)
{
	struct lifetimes sum = {0};
	for (unsigned i = line->first; i < line->end; i++)
		row_add_lifetimes(report->rows->pdata[i], &sum);
	return sum;
}

static struct figure bytes(const struct report *report, double amount)
{
	return report->sizeless ? (struct figure){"? B"} : text_bytes(amount);
}

static void add_figure(struct table *table, const struct report *report, struct figure figure)
{
	g_autofree char *cell = g_strconcat(report->sample ? "~" : "", figure.text, NULL);
	table_add(table, cell);
}

static void append_counts(GString *text, const struct report *report, const GArray *lines)
{
	struct table table =
	        table_new((const char *[]){"born", "died", "freed", "alive", "bytes", "alive bytes",
	                                   "peak bytes", grouping_names[report->grouping], NULL});
	table.seam = 4; /* between the objects and the bytes */
	FOR_EACH_ITEM (const struct line, line, lines) {
		add_figure(&table, report, text_count(line->tally.born));
		add_figure(&table, report, text_count(line->tally.died));
		add_figure(&table, report, text_count(line->tally.freed));
		add_figure(&table, report, text_count(line->tally.alive));
		add_figure(&table, report, bytes(report, line->tally.bytes));
		add_figure(&table, report, bytes(report, line->tally.alive_bytes));
		add_figure(&table, report, bytes(report, line->tally.peak_bytes));
		table_add(&table, line->name);
	}
	table_finish(&table, g_string_append_c(text, '\n'));
}

/* Adds the share of each group of buckets. The first stands alone, and the last takes the rest. */
static void add_shares(struct table *table, const struct tally *tally, const double *buckets,
                       unsigned count, unsigned width, unsigned groups)
{
	const double known = tally->born - tally->untimed_gone - tally->untimed_alive;
	for (unsigned group = 0, i = 0; group < groups; group++) {
		double sum = 0;
		for (unsigned end = group + 1 < groups ? group * width + 1 : count; i < end; i++)
			sum += buckets[i];
		table_add(table, text_share(sum, known).text);
	}
	table_add(table, text_share(tally->alive - tally->untimed_alive, known).text);
}

static void add_time_range(struct table *table, const double *at_least, const double *at_most)
{
	int low = median_bucket(at_least, TIME_BUCKETS),
	    high = median_bucket(at_most, TIME_BUCKETS);
	g_autofree char *range = NULL;
	if (low >= 0 && high >= 0)
		range = g_strdup_printf(
		        "%s to %s", text_time(time_bucket_start((unsigned)low)).text,
		        high + 1 < TIME_BUCKETS
		                ? text_time(time_bucket_start((unsigned)high + 1)).text
		                : "more");
	table_add(table, range ? range : "-");
}

static void append_lifetimes(GString *text, const struct report *report, const GArray *lines)
{
	text_append_paragraph(g_string_append_c(text, '\n'), "",
	                      "Lifetime, as shares of those born. A death is seen only at a "
	                      "collection, so the shares give the time until an object was found "
	                      "dead. It may have died as early as the collection before, so each "
	                      "median is a range. More frequent collections narrow that range.");
	struct table table = table_new((const char *[]){
	        "<1ms", "<10ms", "<100ms", "<1s", "<10s", "more", "alive", "median if gone",
	        "median if alive", grouping_names[report->grouping], NULL});
	table.seam = DECADES_SHOWN + 1;
	FOR_EACH_ITEM (const struct line, line, lines) {
		const struct lifetimes lifetimes = lifetimes_of(report, line);
		add_shares(&table, &line->tally, lifetimes.lived_at_most, TIME_BUCKETS,
		           TIME_BUCKETS_PER_DECADE, DECADES_SHOWN);
		add_time_range(&table, lifetimes.lived_at_least, lifetimes.lived_at_most);
		if (line->tally.older > 0 || line->tally.untimed_alive >= 1)
			table_add(&table, "unknown");
		else
			add_time_range(&table, lifetimes.age, lifetimes.age);
		table_add(&table, line->name);
	}
	table_finish(&table, text);
}

static void add_survival_range(struct table *table, const double *buckets)
{
	int median = median_bucket(buckets, SURVIVAL_BUCKETS);
	g_autoptr(GString) range = g_string_new("-");
	if (median >= 0)
		g_string_printf(range, "%" G_GUINT64_FORMAT,
		                survival_bucket_start((unsigned)median));
	if (median + 1 == SURVIVAL_BUCKETS)
		g_string_append_c(range, '+');
	else if (median > 1)
		g_string_append_printf(range, "-%" G_GUINT64_FORMAT,
		                       survival_bucket_start((unsigned)median + 1) - 1);
	table_add(table, range->str);
}

static void append_survival(GString *text, const struct report *report, const GArray *lines)
{
	g_string_append(text, "\nCollections survived, as shares of those born\n");
	struct table table = table_new(
	        (const char *[]){"0", "1", "2-3", "4-7", "8-15", "16+", "alive", "median if gone",
	                         "median if alive", grouping_names[report->grouping], NULL});
	table.seam = SURVIVALS_SHOWN + 1;
	FOR_EACH_ITEM (const struct line, line, lines) {
		const struct lifetimes lifetimes = lifetimes_of(report, line);
		add_shares(&table, &line->tally, lifetimes.survived, SURVIVAL_BUCKETS, 1,
		           SURVIVALS_SHOWN);
		add_survival_range(&table, lifetimes.survived);
		if (line->tally.older > 0 || line->tally.untimed_alive >= 1)
			table_add(&table, "unknown");
		else
			add_survival_range(&table, lifetimes.alive_survived);
		table_add(&table, line->name);
	}
	table_finish(&table, text);
}

/* A frame gets one line, because a second would look like another frame. */
static void append_frame(GString *text, const struct named_frame *frame)
{
	enum { INDENT = 4 };
	g_autoptr(GString) line = g_string_new(NULL);
	text_append_name(line, frame->label);
	g_string_append(line, frame->location.inlined ? " [inlined]" : "");
	g_autofree char *simple = text_width() ? name_simplified(line->str) : NULL,
	                *cut = simple ? name_cut(simple, text_width() - INDENT) : NULL;
	g_string_append_printf(text, "%*s%s\n", INDENT, "", cut ? cut : line->str);
}

static void append_stack(GString *text, const struct report *report, unsigned index)
{
	g_autoptr(GArray) frames = row_frames(report, report->rows->pdata[index]);
	g_string_append_printf(text, "\nstack %u\n", index + 1);
	for (unsigned i = 0; i < MIN(frames->len, FRAMES_SHOWN); i++)
		append_frame(text, &g_array_index(frames, struct named_frame, i));
	if (frames->len > FRAMES_SHOWN)
		g_string_append_printf(text, "    and %u more frame%s, which --json lists\n",
		                       frames->len - FRAMES_SHOWN,
		                       text_plural(frames->len - FRAMES_SHOWN));
	if (row_is_truncated(report->rows->pdata[index]))
		g_string_append(text, "    [cut: the callers beyond were not recorded]\n");
}

static void append_pauses(GString *text, const struct report *report)
{
	if (!report->collections && !report->pauses.total)
		return;
	g_string_append_printf(
	        text, "\nPauses: %s in all, median %s, longest %s. Largest heap: %s.\n",
	        text_time(report->pauses.total).text, text_time(report->pauses.median).text,
	        text_time(report->pauses.longest).text,
	        text_bytes((double)report->peak_heap_size).text);
}

static void append_findings(GString *text, const GPtrArray *findings)
{
	unsigned shown = 0, of_kind[FINDING_KINDS] = {0};
	FOR_EACH (struct finding, finding, findings) {
		if (of_kind[finding->kind]++ >= FINDINGS_OF_A_KIND)
			continue;
		g_autofree char *lead = g_strdup_printf("%u. ", ++shown);
		g_string_append(text, shown == 1 ? "\nFindings\n" : "");
		text_append_paragraph(text, lead, finding->sentence);
		g_string_append_printf(text, "%*s$ %s\n", (int)strlen(lead), "", finding->command);
	}
	if (shown < findings->len)
		g_string_append_printf(text, "(%u more, which --json lists)\n",
		                       findings->len - shown);
}

static void append_caveats(GString *text, const struct report *report)
{
	const struct model *model = report->model;
	FOR_EACH (const char, problem, model->problems)
		text_append_paragraph(text, "INCOMPLETE: ", problem);
	if (report->sample)
		g_string_append_printf(text,
		                       "ESTIMATES: about one byte in %s was sampled, and the "
		                       "figures are scaled up from that.\n",
		                       text_count((double)report->sample).text);
	FOR_EACH (const char, note, model->notes)
		text_append_paragraph(text, "Note: ", note);
}

char *report_caveats(const struct report *report)
{
	GString *text = g_string_new(NULL);
	append_caveats(text, report);
	return g_string_free(text, FALSE);
}

static void append_summary(GString *text, const struct report *report)
{
	const struct model *model = report->model;
	const struct tally *total = &report->total;
	const char *about = report->sample ? "~" : "";
	append_caveats(text, report);
	text_append_name(text, ((const struct process *)model->processes->pdata[0])->program);
	if (model->processes->len > 1)
		g_string_append_printf(text, " and others (%u processes)", model->processes->len);
	if (model_is_only_snapshots(model)) {
		g_string_append_printf(text, ": a snapshot with %s object%s alive (%s)\n",
		                       text_count(total->alive).text, text_plural(total->alive),
		                       text_bytes(total->alive_bytes).text);
		return;
	}
	g_string_append_printf(text, ": %s, %s collection%s\n", text_time(report->duration).text,
	                       report->sizeless ? "?"
	                                        : text_count((double)report->collections).text,
	                       text_plural((double)report->collections));
	g_string_append_printf(
	        text, "%s%s object%s born (%s): %s%s died, %s%s freed, %s%s alive (%s)\n", about,
	        text_count(total->born).text, text_plural(total->born),
	        bytes(report, total->bytes).text, about, text_count(total->died).text, about,
	        text_count(total->freed).text, about, text_count(total->alive).text,
	        bytes(report, total->alive_bytes).text);
	if (total->older > 0)
		g_string_append_printf(
		        text, "Among those born and alive, %s (%s) are older than the recording.\n",
		        text_count(total->older).text, text_bytes(total->older_bytes).text);
}

char *report_summary(const struct report *report)
{
	GString *text = g_string_new(NULL);
	append_summary(text, report);
	return g_string_free(text, FALSE);
}

static void append_peak(GString *text, const struct report *report)
{
	if (report->sizeless)
		return;
	g_autoptr(GString) line = g_string_new(NULL);
	g_string_printf(line, "%s%s live", report->sample ? "~" : "",
	                text_bytes(report->total.peak_bytes).text);
	if (report->model->processes->len > 1)
		g_string_append(line, ", as the sum of each process's own peak");
	else if (report->total.peak_bytes > 0 && !report->peak.at)
		g_string_append(line, " at the start");
	else if (report->total.peak_bytes > 0)
		g_string_append_printf(line, " after %s", text_time(report->peak.at).text);
	if (report->peak.may_be_missed)
		g_string_append_printf(
		        line,
		        ". Collections were rare, so the true peak may be as high as %s; "
		        "record with --heap to measure it",
		        text_bytes(report->peak.at_most).text);
	text_append_paragraph(text, "Peak: ", g_string_append_c(line, '.')->str);
}

/* A snapshot from outside knows nothing of births, deaths or time. */
static void append_snapshot(GString *text, const struct report *report, const GArray *lines)
{
	struct table table = table_new((const char *[]){"alive", "alive bytes", "share",
	                                                grouping_names[report->grouping], NULL});
	memory_append_peak(text, report);
	survey_append(text, report->model);
	if (report->findings)
		append_findings(text, report->findings);
	FOR_EACH_ITEM (const struct line, line, lines) {
		table_add(&table, text_count(line->tally.alive).text);
		table_add(&table, text_bytes(line->tally.alive_bytes).text);
		table_add(&table,
		          text_share(line->tally.alive_bytes, report->total.alive_bytes).text);
		table_add(&table, line->name);
	}
	table_finish(&table, g_string_append_c(text, '\n'));
}

char *report_text(const struct report *report, unsigned most_rows)
{
	GString *text = g_string_new(NULL);
	g_autoptr(GArray) lines = lines_of(report, most_rows);
	append_summary(text, report);
	if (model_is_only_snapshots(report->model)) {
		append_snapshot(text, report, lines);
		return g_string_free(text, FALSE);
	}
	append_peak(text, report);
	survey_append(text, report->model);
	memory_append_peak(text, report);
	memory_append_table(text, report);
	if (report->findings)
		append_findings(text, report->findings);
	if (lines->len) {
		append_counts(text, report, lines);
		append_lifetimes(text, report, lines);
	}
	if (lines->len && report->collections)
		append_survival(text, report, lines);
	for (unsigned i = 0; report->grouping == BY_STACK && i < MIN(report->rows->len, most_rows);
	     i++)
		append_stack(text, report, i);
	append_pauses(text, report);
	heap_parts_append(text, report->heap_parts);
	chart_append(text, report);
	return g_string_free(text, FALSE);
}
