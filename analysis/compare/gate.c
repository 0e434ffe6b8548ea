#include "gate.h"

#include "failure.h"
#include "memory_limit.h"
#include "model/found.h"
#include "names/homonyms.h"
#include "names/lookup.h"
#include "report/rows.h"
#include "text/text.h"
#include "wildcard.h"

enum { SUGGESTIONS = 3, MOST_MATCHES_SHOWN = 5 };

struct limit {
	enum measure measure;
	char *name; /* of a type or a site; null for the total */
	double most;
};

static void clear_limit(void *limit)
{
	g_free(((struct limit *)limit)->name);
}

struct gate gate_new(void)
{
	struct gate gate = {.limits = g_array_new(FALSE, FALSE, sizeof(struct limit)),
	                    .most_resident = -1};
	g_array_set_clear_func(gate.limits, clear_limit);
	return gate;
}

void gate_clear(struct gate *gate)
{
	g_array_unref(gate->limits);
}

/*
 * Parses an amount as the report writes it, such as 2,000 or 1.5 MB. A fraction needs a unit,
 * because some readers write 2.000 for two thousand.
 */
static bool read_amount(const char *text, enum measure measure, double *amount)
{
	static const char units[] = "KMGT";
	g_autoptr(GRegex) form = g_regex_new(
	        "^\\s*(\\d{1,15}|[1-9]\\d{0,2}(?:,\\d{3}){1,4}|\\d{1,15}\\.\\d{1,2}(?=\\s*[KMGT]))"
	        "\\s*([KMGT]?)(B?)\\s*$",
	        G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
	g_auto(GStrv) parts = g_regex_split(form, text, 0);
	if (g_strv_length(parts) < 4 || (*parts[3] && !measure_is_bytes(measure)))
		return false;
	g_autoptr(GString) number = g_string_new(parts[1]);
	g_string_replace(number, ",", "", 0);
	if (*parts[2])
		g_string_append_printf(number, "e%td",
		                       3 * (1 + strchr(units, g_ascii_toupper(*parts[2])) - units));
	*amount = g_ascii_strtod(number->str, NULL);
	return true;
}

bool gate_add_limit(struct gate *gate, enum measure measure, const char *text, GError **error)
{
	const char *equals = strrchr(text, '=');
	struct limit limit = {.measure = measure};
	if (!read_amount(equals ? equals + 1 : text, measure, &limit.most))
		return fail(error,
		            "'%s' is not a limit: give NAME=N, or N for the total, with N like %s",
		            text, measure_is_bytes(measure) ? "4096 or 1.5MB" : "2000 or 1.5M");
	if (equals)
		limit.name = g_strstrip(g_utf8_make_valid(text, equals - text));
	g_array_append_val(gate->limits, limit);
	return !equals || *limit.name || fail(error, "'%s' lacks a name before the '='", text);
}

bool gate_limit_memory(struct gate *gate, const char *text, GError **error)
{
	double most;
	if (!read_amount(text, MEASURE_BYTES, &most))
		return fail(error,
		            "'%s' is not a limit: give a number of bytes, like 4096 or 1.5MB",
		            text);
	gate->most_resident = gate->most_resident < 0 ? most : MIN(most, gate->most_resident);
	return true;
}

struct trial {
	const struct gate *gate;
	struct report *report;
	GPtrArray *names;
	GHashTable *tallies; /* by those names */
};

static void add_tally(GHashTable *tallies, const char *name, const struct tally *tally)
{
	if (!g_hash_table_contains(tallies, name))
		g_hash_table_insert(tallies, (void *)name, g_new0(struct tally, 1));
	tally_add(g_hash_table_lookup(tallies, name), tally);
}

/*
 * A name without a prefix gets the sum of all the rows that share it. If a type and a site have the
 * same name, the type wins.
 */
static GHashTable *tallies_by_name(struct report *report)
{
	GHashTable *tallies = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	for (enum grouping grouping = BY_TYPE; grouping <= BY_SITE; grouping++) {
		g_autoptr(GHashTable) sums =
		        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
		const GPtrArray *rows = report_rows(report, grouping);
		FOR_EACH (struct row, row, rows) {
			add_tally(sums, row->name, &row->tally);
			if (strcmp(row->plain_name, row->name) != 0)
				add_tally(sums, row->plain_name, &row->tally);
		}
		GHashTableIter each;
		g_hash_table_iter_init(&each, sums);
		for (void *name, *sum; g_hash_table_iter_next(&each, &name, &sum);)
			if (!g_hash_table_contains(tallies, name))
				g_hash_table_insert(tallies, name,
				                    g_memdup2(sum, sizeof(struct tally)));
	}
	return tallies;
}

static bool has_own_limit(const struct trial *trial, const char *name)
{
	const struct model *model = trial->report->model;
	for (unsigned i = 0; i < trial->gate->limits->len; i++) {
		const char *given = g_array_index(trial->gate->limits, struct limit, i).name;
		if (given &&
		    name_stands_for(model, names_resolve(model, trial->names, given), name))
			return true;
	}
	return false;
}

/*
 * Returns a new array of names that resemble the limit's name. With --allow-absent it has only
 * those that would be over the limit.
 */
static GPtrArray *near_misses(const struct trial *trial, const struct limit *limit)
{
	GPtrArray *misses = g_ptr_array_new();
	FOR_EACH (char, name, trial->names)
		if (misses->len < SUGGESTIONS &&
		    (!trial->gate->allows_absent ||
		     measure_of(g_hash_table_lookup(trial->tallies,
		                                    homonyms_plain(trial->report->model, name)),
		                limit->measure) > limit->most) &&
		    (names_are_alike(limit->name, name) ||
		     names_are_alike(limit->name, homonyms_plain(trial->report->model, name))) &&
		    !has_own_limit(trial, name))
			g_ptr_array_add(misses, name);
	return misses;
}

static void append_absent(GString *text, const char *given, const GPtrArray *misses)
{
	text_append_name(g_string_append(text, "unknown  no type or site in the trace is named "),
	                 given);
	for (unsigned i = 0; i < misses->len; i++)
		text_append_name(g_string_append(text, i ? ", " : "; there is "), misses->pdata[i]);
	g_string_append_c(text, '\n');
}

static bool is_trusted(const struct gate *gate, const struct report *report)
{
	return model_is_complete(report->model) && (!report->sample || gate->allows_estimates);
}

static bool are_both_trusted(const struct gate *gate, const struct report *report)
{
	return is_trusted(gate, report) &&
	       (!gate->baseline.report || is_trusted(gate, gate->baseline.report));
}

/* Returns true if a peak over the limit may have come and gone between two collections. */
static bool may_hide_peak(const struct gate *gate, const struct report *report,
                          const struct limit *limit)
{
	return limit->measure == MEASURE_PEAK_BYTES && report->peak.may_be_missed &&
	       limit->most < report->peak.at_most && !gate->allows_estimates;
}

static bool is_site_name(const struct trial *trial, const char *name)
{
	const GPtrArray *rows = report_rows(trial->report, BY_SITE);
	FOR_EACH (const struct row, row, rows)
		if (strcmp(row->name, name) == 0 || strcmp(row->plain_name, name) == 0)
			return true;
	return false;
}

/* libgc rounds a size up by less than a half. A row of several sizes may have any. */
static bool may_be_same_size(const struct tally *found, const struct tally *wanted)
{
	enum { LEAST_SLACK = 32 };
	if (!wanted || wanted->born < 1 || (uint64_t)found->bytes % (uint64_t)found->born ||
	    (uint64_t)wanted->bytes % (uint64_t)wanted->born)
		return true;
	const double size = found->bytes / found->born, asked = wanted->bytes / wanted->born;
	return size >= asked && size <= asked + asked / 2 + LEAST_SLACK;
}

/* The objects that a limit is about. */
struct subject {
	const char *name;
	const struct tally *tally; /* null if the trace has no such objects */
	struct wildcard *wildcard; /* null unless the name was taken as a pattern */
};

/* Types such as `char *` exist, so a name is a pattern only if nothing has that very name. */
static struct subject subject_of(const struct trial *trial, const struct limit *limit)
{
	if (!limit->name)
		return (struct subject){"total", &trial->report->total, NULL};
	const char *name = names_resolve(trial->report->model, trial->names, limit->name);
	if (name)
		return (struct subject){name, g_hash_table_lookup(trial->tallies, name), NULL};
	struct wildcard *wildcard = wildcard_match(trial->report, limit->name);
	return (struct subject){limit->name, wildcard ? &wildcard->sum : NULL, wildcard};
}

static bool may_belong(const struct site *found, const struct subject *subject)
{
	if (subject->wildcard)
		return !g_hash_table_contains(subject->wildcard->sites, found);
	return g_strcmp0(found->type, subject->name) != 0 &&
	       g_strcmp0(found->description->place, subject->name) != 0 &&
	       may_be_same_size(&found->figures->tally, subject->tally);
}

/*
 * A snapshot from outside knows no object's site, and not every object's type. Returns how much of
 * the measure such objects may add to the subject.
 */
static double unassigned_for(const struct trial *trial, const struct limit *limit,
                             const struct subject *subject)
{
	const bool is_site = subject->wildcard
	                             ? subject->wildcard->matches_a_site
	                             : subject->tally && is_site_name(trial, subject->name);
	double sum = 0;
	FOR_EACH (const struct process, process, trial->report->model->processes)
		FOR_EACH (const struct site, site, process->sites)
			if (site->is_found && site->figures->tally.born >= 1 &&
			    (site->is_nameless || is_site) && may_belong(site, subject))
				sum += measure_of(&site->figures->tally, limit->measure);
	return sum;
}

static double value_of(const struct subject *subject, const struct limit *limit)
{
	return subject->tally ? verdict_figure(subject->tally, limit->measure) : 0;
}

/* Returns why the trace has only a part of what a limit is about, or VERDICT_PASSED. */
static enum verdict judge_coverage(const struct trial *trial, const struct limit *limit,
                                   const struct subject *subject)
{
	const enum verdict of_total = verdict_of_coverage(trial->report->model, limit->measure);
	if (of_total != VERDICT_PASSED || verdict_counts_births(limit->measure))
		return of_total;
	if (limit->name &&
	    value_of(subject, limit) + unassigned_for(trial, limit, subject) > limit->most)
		return VERDICT_UNASSIGNED;
	return may_hide_peak(trial->gate, trial->report, limit) && subject->tally &&
	                       subject->tally->bytes > limit->most
	               ? VERDICT_PEAK_UNKNOWN
	               : VERDICT_PASSED;
}

static void append_matches(GString *text, const struct trial *trial, const struct limit *limit,
                           GPtrArray *rows)
{
	rows_sort(rows, limit->measure);
	for (unsigned i = 0; i < MIN(rows->len, MOST_MATCHES_SHOWN); i++) {
		const struct row *row = rows->pdata[i];
		const double value = verdict_figure(&row->tally, limit->measure);
		if (value <= 0)
			continue;
		text_append_name(g_string_append(text, "           "), row->name);
		g_string_append_printf(text, ": %s%s\n", trial->report->sample ? "~" : "",
		                       text_count(value).text);
	}
}

static enum verdict judge_subject(const struct trial *trial, const struct limit *limit,
                                  const struct subject *subject, GString *text)
{
	g_autoptr(GPtrArray) misses = subject->tally ? NULL : near_misses(trial, limit);
	if (!subject->tally && (!trial->gate->allows_absent || misses->len)) {
		append_absent(text, limit->name, misses);
		return VERDICT_UNDECIDED;
	}
	const double value = value_of(subject, limit);
	const enum verdict verdict =
	        value > limit->most ? VERDICT_OVER : judge_coverage(trial, limit, subject);
	verdict_append(text, verdict, is_trusted(trial->gate, trial->report));
	text_append_name(text, subject->name);
	g_string_append_printf(text, ": %s%s %s; the limit is %s\n",
	                       trial->report->sample ? "~" : "", text_count(value).text,
	                       verdict_words(limit->measure), text_count(limit->most).text);
	if (verdict == VERDICT_OVER && subject->wildcard)
		append_matches(text, trial, limit, subject->wildcard->rows);
	return verdict;
}

static enum verdict judge_limit(const struct trial *trial, const struct limit *limit, GString *text)
{
	const struct subject subject = subject_of(trial, limit);
	const enum verdict verdict = judge_subject(trial, limit, &subject, text);
	wildcard_free(subject.wildcard);
	return verdict;
}

static const char *conclusion(const struct gate *gate, const struct report *report,
                              enum verdict verdict)
{
	const struct report *baseline = gate->baseline.report;
	if (verdict == VERDICT_PASSED)
		return report->sample || (baseline && baseline->sample)
		               ? "Passed, by the estimates."
		               : "Passed.";
	if (verdict == VERDICT_OVER)
		return "Failed: the trace is over a limit.";
	if (verdict == VERDICT_REGRESSED)
		return "Failed: the trace has regressed from the baseline.";
	if (verdict == VERDICT_PEAK_UNKNOWN)
		return "Failed: collections were too rare to measure the peak. Record with --heap.";
	if (verdict == VERDICT_NO_MEMORY)
		return "Failed: the trace lacks the peak of some process's resident memory. "
		       "gclife-check(1) says which recordings have it.";
	if (verdict == VERDICT_NO_BIRTHS)
		return "Failed: a snapshot has only the live objects, and not all that were "
		       "allocated.";
	if (verdict == VERDICT_NO_OLDER_OBJECTS)
		return "Failed: a trace lacks the objects that are older than its recording.";
	if (verdict == VERDICT_UNASSIGNED)
		return "Failed: objects whose type or site a snapshot cannot tell may be over the "
		       "limit.";
	if (!model_is_complete(report->model))
		return "Failed: the trace is incomplete.";
	if (baseline && !model_is_complete(baseline->model))
		return "Failed: the baseline is incomplete.";
	if (!are_both_trusted(gate, report))
		return "Failed: a sample can miss objects. --allow-estimates accepts that.";
	if (gate->allows_absent)
		return "Failed: a name may be misspelt. If it is not, give the similar one a limit "
		       "of its own.";
	return "Failed: a name may be misspelt. With --allow-absent it counts as 0.";
}

static void prepend_baseline_caveats(GString *text, const struct report *baseline)
{
	g_autofree char *caveats = report_caveats(baseline);
	g_autoptr(GString) block = g_string_new(NULL);
	if (!*caveats)
		return;
	g_string_printf(block, "In the baseline:\n%s", g_strchomp(caveats));
	g_string_replace(block, "\n", "\n  ", 0);
	g_string_prepend(text, g_string_append_c(block, '\n')->str);
}

enum verdict gate_judge(const struct gate *gate, struct report *report, GString *text)
{
	g_autoptr(GPtrArray) names = names_all(report->model, report->symbols);
	g_autoptr(GHashTable) tallies = tallies_by_name(report);
	const struct trial trial = {gate, report, names, tallies};
	enum verdict worst = are_both_trusted(gate, report) ? VERDICT_PASSED : VERDICT_UNDECIDED;
	for (unsigned i = 0; i < gate->limits->len; i++) {
		const enum verdict verdict =
		        judge_limit(&trial, &g_array_index(gate->limits, struct limit, i), text);
		worst = MAX(worst, verdict);
	}
	if (gate->most_resident >= 0) {
		const enum verdict verdict =
		        memory_limit_judge(report->model, gate->most_resident, text);
		worst = MAX(worst, verdict);
	}
	if (gate->baseline.report) {
		const enum verdict verdict =
		        baseline_judge(&gate->baseline, report, are_both_trusted(gate, report),
		                       gate->allows_estimates, text);
		worst = MAX(worst, verdict);
		prepend_baseline_caveats(text, gate->baseline.report);
	}
	g_autofree char *caveats = report_caveats(report);
	g_string_append_printf(g_string_prepend(text, caveats), "%s\n",
	                       conclusion(gate, report, worst));
	return worst;
}
