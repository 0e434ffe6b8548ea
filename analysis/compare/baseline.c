#include "baseline.h"

#include "failure.h"
#include "model/found.h"
#include "noise.h"
#include "text/text.h"

enum { MOST_ROWS = 5, LEAST_PART_OF_GAIN = 50 };

static const enum measure judged[] = {MEASURE_PEAK_BYTES, MEASURE_ALIVE_BYTES, MEASURE_ALIVE,
                                      MEASURE_BYTES, MEASURE_BORN};

/* A fraction needs its sign, because some would write 0.05 for five percent. */
bool baseline_read_tolerance(const char *text, double *percent, GError **error)
{
	if (!g_regex_match_simple("^\\s*\\d{1,6}(?:(?:\\.\\d{1,6})?\\s*%)?\\s*$", text, G_REGEX_RAW,
	                          0))
		return fail(error, "'%s' is not a tolerance: give a percentage, like 5%% or 2.5%%",
		            text);
	*percent = g_ascii_strtod(text, NULL);
	return true;
}

struct comparison {
	const struct report *before, *after;
	double tolerance;
	bool is_trusted, allows_estimates;
	GArray *pairs[BY_SITE + 1];
};

/* One total in both traces, and the parts of its gain that chance can explain. */
struct change {
	enum measure measure;
	double before, after;
	double tolerated;
	double strays, timing, sampling;
};

static double figure_of(const struct row *row, enum measure measure)
{
	return row ? verdict_figure(&row->tally, measure) : 0;
}

static double gain_of(const struct pair *pair, enum measure measure)
{
	return figure_of(pair->after, measure) - figure_of(pair->before, measure);
}

static struct change change_of(const struct comparison *comparison, enum measure measure)
{
	const struct report *before = comparison->before, *after = comparison->after;
	struct change change = {.measure = measure,
	                        .before = verdict_figure(&before->total, measure),
	                        .after = verdict_figure(&after->total, measure),
	                        .timing = measure == MEASURE_PEAK_BYTES
	                                          ? noise_of_timing(before->model, after->model)
	                                          : 0,
	                        .sampling =
	                                noise_of_sampling(before->model, after->model, measure)};
	change.tolerated = change.before + change.before * comparison->tolerance / 100;
	FOR_EACH_ITEM (const struct pair, site, comparison->pairs[BY_SITE])
		change.strays += noise_of_strays(site, measure);
	return change;
}

static double most_allowed(const struct change *change)
{
	return MAX(change->tolerated, change->before + noise_floor(change->measure)) +
	       change->strays + change->timing + change->sampling;
}

static enum verdict verdict_of(const struct comparison *comparison, const struct change *change)
{
	const struct report *before = comparison->before, *after = comparison->after;
	const bool doubts_peak =
	        change->measure == MEASURE_PEAK_BYTES && !comparison->allows_estimates;
	const enum verdict of_baseline = verdict_of_coverage(before->model, change->measure),
	                   of_trace = verdict_of_coverage(after->model, change->measure);
	/* Against a baseline that lacks objects, any trace could seem to have regressed. */
	if (!model_is_complete(before->model))
		return VERDICT_UNDECIDED;
	if (of_baseline != VERDICT_PASSED)
		return of_baseline;
	if (change->after > most_allowed(change))
		return doubts_peak && before->peak.may_be_missed &&
		                       change->after <= before->peak.at_most
		               ? VERDICT_PEAK_UNKNOWN
		               : VERDICT_REGRESSED;
	if (of_trace != VERDICT_PASSED)
		return of_trace;
	return doubts_peak && after->peak.may_be_missed &&
	                       after->peak.at_most > most_allowed(change)
	               ? VERDICT_PEAK_UNKNOWN
	               : VERDICT_PASSED;
}

static const struct row *latest(const struct pair *pair)
{
	return pair->after ? pair->after : pair->before;
}

static int largest_gain_first(const void *a, const void *b, void *measure)
{
	const double lead =
	        gain_of(a, *(enum measure *)measure) - gain_of(b, *(enum measure *)measure);
	return lead > 0 ? -1 : lead < 0 ? 1 : strcmp(latest(a)->name, latest(b)->name);
}

static const char *about(const struct comparison *comparison)
{
	return comparison->before->sample || comparison->after->sample ? "~" : "";
}

static void append_row(GString *text, const struct comparison *comparison, const struct pair *pair,
                       enum grouping grouping, enum measure measure)
{
	g_string_append_printf(text, "           %s ", grouping_names[grouping]);
	text_append_name(text, pair->after->name);
	if (pair->before && strcmp(pair->before->name, pair->after->name) != 0) {
		text_append_name(g_string_append(text, " (was "), pair->before->name);
		g_string_append_c(text, ')');
	}
	g_string_append_printf(text, ": %s+%s, ", about(comparison),
	                       text_count(gain_of(pair, measure)).text);
	if (pair->before)
		g_string_append_printf(text, "from %s%s\n", about(comparison),
		                       text_count(figure_of(pair->before, measure)).text);
	else
		g_string_append(text, "new\n");
}

static void append_gainers(GString *text, const struct comparison *comparison,
                           const struct change *change, enum grouping grouping)
{
	GArray *pairs = comparison->pairs[grouping];
	enum measure measure = change->measure;
	unsigned shown = 0;
	g_array_sort_with_data(pairs, largest_gain_first, &measure);
	FOR_EACH_ITEM (const struct pair, pair, pairs) {
		const double gain = gain_of(pair, measure);
		if (gain <= 0 || shown == MOST_ROWS ||
		    (shown && gain * LEAST_PART_OF_GAIN < change->after - change->before))
			break;
		append_row(text, comparison, pair, grouping, measure);
		shown++;
	}
}

/* A pass beyond the tolerance says why, so that nothing is forgiven in silence. */
static void append_excuse(GString *text, const struct change *change)
{
	const char *cause =
	        change->sampling > MAX(change->timing, change->strays)
	                ? "the error of sampling can explain the rest"
	        : change->timing > change->strays
	                ? "collections at other moments can explain the rest"
	                : "a few objects that were still in use, or that stale pointers kept, can "
	                  "explain the rest";
	g_string_append_printf(text, ", and %s", cause);
}

static void append_change(GString *text, const struct comparison *comparison,
                          const struct change *change, enum verdict verdict)
{
	verdict_append(text, verdict, comparison->is_trusted);
	g_string_append_printf(
	        text, "total: %s%s %s; the baseline has %s%s", comparison->after->sample ? "~" : "",
	        text_count(change->after).text, verdict_words(change->measure),
	        comparison->before->sample ? "~" : "", text_count(change->before).text);
	if (change->before > 0 && change->after != change->before)
		g_string_append_printf(text, " (%+.1f%%)",
		                       100 * (change->after - change->before) / change->before);
	if (change->after > change->tolerated)
		g_string_append_printf(text, "; the tolerance is %g%%", comparison->tolerance);
	if (change->after > change->tolerated && verdict == VERDICT_PASSED)
		append_excuse(text, change);
	g_string_append_c(text, '\n');
	for (enum grouping by = BY_TYPE; verdict == VERDICT_REGRESSED && by <= BY_SITE; by++)
		append_gainers(text, comparison, change, by);
}

static enum verdict judge_total(const struct comparison *comparison, enum measure measure,
                                GString *text)
{
	if (verdict_counts_births(measure) && model_is_only_snapshots(comparison->before->model) &&
	    model_is_only_snapshots(comparison->after->model)) {
		g_string_append_printf(text, "skipped  snapshots do not count the %s\n",
		                       verdict_words(measure));
		return VERDICT_PASSED;
	}
	const struct change change = change_of(comparison, measure);
	const enum verdict verdict = verdict_of(comparison, &change);
	append_change(text, comparison, &change, verdict);
	return verdict;
}

enum verdict baseline_judge(const struct baseline *baseline, struct report *report, bool is_trusted,
                            bool allows_estimates, GString *text)
{
	g_autoptr(GArray) types =
	        pairs_match(report_rows(baseline->report, BY_TYPE), report_rows(report, BY_TYPE)),
	                  sites = pairs_match(report_rows(baseline->report, BY_SITE),
	                                      report_rows(report, BY_SITE));
	const struct comparison comparison = {baseline->report,    report,
	                                      baseline->tolerance, is_trusted,
	                                      allows_estimates,    {types, sites}};
	enum verdict worst = VERDICT_PASSED;
	for (size_t i = 0; i < G_N_ELEMENTS(judged); i++) {
		const enum verdict verdict = judge_total(&comparison, judged[i], text);
		worst = MAX(worst, verdict);
	}
	return worst;
}
