#include "gate.h"

#include "failure.h"
#include "model/found.h"
#include "names/homonyms.h"
#include "names/lookup.h"
#include "text/text.h"

enum { SUGGESTIONS = 3 };

struct limit {
	enum measure measure;
	char *name; /* of a type or a site; null for the total */
	double most;
};

static const char *const measure_words[MEASURES] = {
        [MEASURE_BORN] = "objects born",
        [MEASURE_ALIVE] = "objects alive",
        [MEASURE_BYTES] = "bytes allocated",
        [MEASURE_ALIVE_BYTES] = "bytes alive",
        [MEASURE_PEAK_BYTES] = "bytes live at the peak",
};

static void clear_limit(void *limit)
{
	g_free(((struct limit *)limit)->name);
}

struct gate gate_new(void)
{
	struct gate gate = {.limits = g_array_new(FALSE, FALSE, sizeof(struct limit))};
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

/* Returns true if a peak over the limit may have come and gone between two collections. */
static bool may_hide_peak(const struct gate *gate, const struct report *report,
                          const struct limit *limit)
{
	return limit->measure == MEASURE_PEAK_BYTES && report->peak.may_be_missed &&
	       limit->most < report->peak.at_most && !gate->allows_estimates;
}

static bool counts_births(enum measure measure)
{
	return measure == MEASURE_BORN || measure == MEASURE_BYTES;
}

/* A limit on allocation is about the recording, so the older objects do not count for it. */
static double value_for(const struct tally *tally, enum measure measure)
{
	return measure_of(tally, measure) - (measure == MEASURE_BORN    ? tally->older
	                                     : measure == MEASURE_BYTES ? tally->older_bytes
	                                                                : 0);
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

/*
 * A snapshot from outside knows no object's site, and not every object's type. Returns how much of
 * the measure such objects may add to a name. `tally` is the name's, or null.
 */
static double unassigned_for(const struct trial *trial, const struct limit *limit, const char *name,
                             const struct tally *tally)
{
	const bool is_site = tally && is_site_name(trial, name);
	double sum = 0;
	FOR_EACH (const struct process, process, trial->report->model->processes)
		FOR_EACH (const struct site, site, process->sites)
			if (site->is_found && site->tally.born >= 1 &&
			    (site->is_nameless || is_site) && g_strcmp0(site->type, name) != 0 &&
			    g_strcmp0(site->place, name) != 0 &&
			    may_be_same_size(&site->tally, tally))
				sum += measure_of(&site->tally, limit->measure);
	return sum;
}

/* Returns why the trace has only a part of what a limit is about, or VERDICT_PASSED. */
static enum verdict judge_coverage(const struct trial *trial, const struct limit *limit,
                                   const char *name, const struct tally *tally)
{
	const struct model *model = trial->report->model;
	if (counts_births(limit->measure))
		return model_is_only_snapshots(model) ? VERDICT_NO_BIRTHS : VERDICT_PASSED;
	FOR_EACH (const struct process, process, model->processes)
		if (process_lacks_older_objects(process))
			return VERDICT_NO_OLDER_OBJECTS;
	const double value = tally ? value_for(tally, limit->measure) : 0;
	if (limit->name && value + unassigned_for(trial, limit, name, tally) > limit->most)
		return VERDICT_UNASSIGNED;
	return may_hide_peak(trial->gate, trial->report, limit) && tally &&
	                       tally->bytes > limit->most
	               ? VERDICT_PEAK_UNKNOWN
	               : VERDICT_PASSED;
}

static enum verdict judge_limit(const struct trial *trial, const struct limit *limit, GString *text)
{
	const struct gate *gate = trial->gate;
	const struct report *report = trial->report;
	const char *name =
	        limit->name ? names_resolve(report->model, trial->names, limit->name) : "total";
	const struct tally *tally = !limit->name ? &report->total
	                            : name       ? g_hash_table_lookup(trial->tallies, name)
	                                         : NULL;
	g_autoptr(GPtrArray) misses = tally ? NULL : near_misses(trial, limit);
	if (!tally && (!gate->allows_absent || misses->len)) {
		append_absent(text, limit->name, misses);
		return VERDICT_UNDECIDED;
	}
	const double value = tally ? value_for(tally, limit->measure) : 0;
	const enum verdict coverage = judge_coverage(trial, limit, name, tally);
	const bool is_over = value > limit->most, is_open = coverage != VERDICT_PASSED;
	g_string_append_printf(text, "%-9s",
	                       is_over                                ? "OVER"
	                       : is_trusted(gate, report) && !is_open ? "ok"
	                                                              : "unknown");
	text_append_name(text, name ? name : limit->name);
	g_string_append_printf(text, ": %s%s %s; the limit is %s\n", report->sample ? "~" : "",
	                       text_count(value).text, measure_words[limit->measure],
	                       text_count(limit->most).text);
	return is_over ? VERDICT_OVER : coverage;
}

static const char *conclusion(const struct gate *gate, const struct report *report,
                              enum verdict verdict)
{
	if (verdict == VERDICT_PASSED)
		return report->sample ? "Passed, by the estimates." : "Passed.";
	if (verdict == VERDICT_OVER)
		return "Failed: the trace is over a limit.";
	if (verdict == VERDICT_PEAK_UNKNOWN)
		return "Failed: collections were too rare to measure the peak. Record with --heap.";
	if (verdict == VERDICT_NO_BIRTHS)
		return "Failed: a snapshot has only the live objects, and not all that were "
		       "allocated.";
	if (verdict == VERDICT_NO_OLDER_OBJECTS)
		return "Failed: the trace lacks the objects that are older than the recording.";
	if (verdict == VERDICT_UNASSIGNED)
		return "Failed: objects whose type or site a snapshot cannot tell may be over the "
		       "limit.";
	if (!model_is_complete(report->model))
		return "Failed: the trace is incomplete.";
	if (!is_trusted(gate, report))
		return "Failed: a sample can miss objects. --allow-estimates accepts that.";
	if (gate->allows_absent)
		return "Failed: a name may be misspelt. If it is not, give the similar one a limit "
		       "of its own.";
	return "Failed: a name may be misspelt. With --allow-absent it counts as 0.";
}

enum verdict gate_judge(const struct gate *gate, struct report *report, GString *text)
{
	g_autoptr(GPtrArray) names = names_all(report->model, report->symbols);
	g_autoptr(GHashTable) tallies = tallies_by_name(report);
	const struct trial trial = {gate, report, names, tallies};
	enum verdict worst = is_trusted(gate, report) ? VERDICT_PASSED : VERDICT_UNDECIDED;
	for (unsigned i = 0; i < gate->limits->len; i++) {
		const enum verdict verdict =
		        judge_limit(&trial, &g_array_index(gate->limits, struct limit, i), text);
		worst = MAX(worst, verdict);
	}
	g_autofree char *caveats = report_caveats(report);
	g_string_append_printf(g_string_prepend(text, caveats), "%s\n",
	                       conclusion(gate, report, worst));
	return worst;
}
