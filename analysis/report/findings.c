/* Each rule looks at one process at a time, because each has a heap of its own. */
#include "findings.h"

#include "growth.h"
#include "text.h"

const char *const finding_kind_names[FINDING_KINDS] = {"growth", "large_blocks", "peak", "pauses",
                                                       "churn"};

enum {
	MB = 1000 * 1000,
	LEAST_GROWTH = 20 * 1000,
	LEAST_SAMPLES = 16,
	/* libgc warns at every fifth block that it has to put over a false pointer. */
	LEAST_LARGE_BLOCKS = 5,
	/* Its limit for "very large" moves with the number of false pointers, up to about this. */
	ALWAYS_VERY_LARGE = 8 * MB,
	LEAST_PEAK = 8 * MB,
	PEAK_OVER_USUAL = 4,
	PEAK_PARTS_NAMED = 3,
	LONG_PAUSE_NS = 100 * 1000 * 1000,
	LEAST_CHURN = 32 * MB,
	LEAST_TURNOVER = 200,
	LEAST_CHURN_COLLECTIONS = 10,
	NAME_SHOWN = 120,
};

struct finder {
	struct report *report;
	char *const *folders;
	GStringChunk *texts;
	GHashTable *peak_parts; /* arrays of them, by process */
};

/* The sites of a row that are in one process. */
struct part {
	const struct row *row;
	const struct process *process;
	struct site **sites, **end;
	double at_peak;
};

static const char *keep(struct finder *finder, GString *text)
{
	g_autoptr(GString) owned = text;
	return g_string_chunk_insert(finder->texts, owned->str);
}

G_GNUC_PRINTF(2, 3) static const char *phrase(struct finder *finder, const char *format, ...)
{
	GString *text = g_string_new(NULL);
	va_list arguments;
	va_start(arguments, format);
	g_string_vprintf(text, format, arguments);
	va_end(arguments);
	return keep(finder, text);
}

static const char *amount(struct finder *finder, struct figure figure)
{
	return phrase(finder, "%s%s", finder->report->sample ? "~" : "", figure.text);
}

static const char *bytes(struct finder *finder, double value)
{
	return amount(finder, text_bytes(value));
}

static const char *shortened(struct finder *finder, const char *name)
{
	if (g_utf8_strlen(name, -1) <= NAME_SHOWN)
		return name;
	return phrase(finder, "%.*s...", (int)(g_utf8_offset_to_pointer(name, NAME_SHOWN) - name),
	              name);
}

static const char *site_and_type(struct finder *finder, const struct row *row)
{
	if (row->types->len != 1)
		return shortened(finder, row->name);
	return phrase(finder, "%s (%s)", shortened(finder, row->name),
	              shortened(finder, row->types->pdata[0]));
}

static char *command(const struct finder *finder, const char *start, const char *type)
{
	GString *text = g_string_append(g_string_new("gclife "), start);
	if (type && *type == '-')
		g_string_append(text, " --");
	for (char *const *folder = finder->folders; *folder; folder++)
		text_append_argument(g_string_append(text, **folder == '-' ? " ./" : " "), *folder);
	if (type)
		text_append_argument(g_string_append_c(text, ' '), type);
	return g_string_free(text, FALSE);
}

static char *callers_command(const struct finder *finder, const struct process *process)
{
	return command(finder,
	               g_hash_table_size(process->stacks_by_id) ? "report --by stack"
	                                                        : "report --by site",
	               NULL);
}

static char *page_command(const struct finder *finder)
{
	return command(finder, "export --format html -o gclife.html", NULL);
}

static void add(struct finder *finder, const struct process *process, const char *sentence,
                struct finding finding)
{
	const struct model *model = finder->report->model;
	finding.pid = process->pid;
	finding.sentence = g_strconcat(
	        sentence,
	        model->processes->len > 1 ? phrase(finder, " This is process %d (%s).",
	                                           process->pid, process->program)
	                                  : "",
	        model_is_complete(model) ? "" : " The trace is incomplete, so this may be wrong.",
	        NULL);
	g_ptr_array_add(finder->report->findings, g_memdup2(&finding, sizeof finding));
}

static uint64_t moment(const struct finder *finder, const struct collection *collection)
{
	return collection->time - MIN(collection->time, finder->report->start);
}

/* Growth */

static struct curve curve_of(const struct part *part)
{
	const struct trend *trend = &part->process->trend;
	struct curve curve = {.count = trend->samples};
	for (unsigned i = 0; i < curve.count; i++)
		curve.allocated[i] =
		        process_collection(part->process, trend->sampled[i])->allocated;
	for (struct site **site = part->sites; site < part->end; site++)
		for (unsigned i = 0; i < curve.count; i++)
			curve.left[i] += (*site)->trend.samples[i];
	return curve;
}

static const struct collection *collection_of_point(const struct part *part, unsigned point)
{
	return process_collection(part->process, part->process->trend.sampled[point]);
}

static const char *course(struct finder *finder, const struct part *part, const struct curve *curve,
                          unsigned point)
{
	return phrase(finder, "%s at %s", bytes(finder, curve->left[point]),
	              text_time(moment(finder, collection_of_point(part, point))).text);
}

/* Moves on to where the curve touches its floor, so that the figures shown do rise. */
static unsigned lowest_from(const struct curve *curve, unsigned point, unsigned end)
{
	unsigned lowest = point;
	for (; point < end; point++)
		lowest = curve->left[point] < curve->left[lowest] ? point : lowest;
	return lowest;
}

static void add_growth(struct finder *finder, const struct part *part, const struct curve *curve,
                       bool is_let_go)
{
	const unsigned last = curve->count - 1,
	               first = lowest_from(curve, MIN(curve_point_at(curve, 0.33), last - 2),
	                                   last - 1),
	               middle = lowest_from(curve,
	                                    CLAMP(curve_point_at(curve, 0.67), first + 1, last - 1),
	                                    last);
	const bool can_ask_why = part->process->has_snapshot && !is_let_go && !finder->folders[1];
	const char *advice = is_let_go ? " They were let go only as the program ended."
	                     : part->process->has_snapshot
	                             ? ""
	                             : " Record with --heap, and gclife why shows what holds them.";
	add(finder, part->process,
	    phrase(finder, "%s keeps growing: collections left %s, %s and %s.%s",
	           shortened(finder, part->row->name), course(finder, part, curve, first),
	           course(finder, part, curve, middle), course(finder, part, curve, last), advice),
	    (struct finding){
	            FINDING_GROWTH, part->row->name, .weight = curve_growth(curve),
	            .command = can_ask_why ? command(finder, "why", part->row->name)
	                                   : callers_command(finder, part->process),
	            .evidence = {
	                    {"from_bytes", curve->left[first]},
	                    {"from_ns", (double)moment(finder, collection_of_point(part, first))},
	                    {"to_bytes", curve->left[last]},
	                    {"to_ns", (double)moment(finder, collection_of_point(part, last))}}});
}

/*
 * What main() held is dead at the census, though it grew for as long as the program worked. That is
 * still a leak, unless building it was most of the work.
 */
static void find_growth(struct finder *finder, const struct part *part)
{
	struct curve curve = curve_of(part);
	if (curve.count < 2)
		return;
	const unsigned last = curve.count - 1;
	const bool is_let_go = collection_of_point(part, last)->census &&
	                       curve.left[last] < curve.left[last - 1] / 2;
	if (is_let_go &&
	    collection_of_point(part, last - 1)->live_bytes > curve.allocated[last - 1] / 4)
		return;
	curve.count -= is_let_go;
	if (curve_growth(&curve) >=
	    MAX(LEAST_GROWTH, LEAST_SAMPLES * (double)part->process->sample))
		add_growth(finder, part, &curve, is_let_go);
}

/* Sites */

/* A buffer that doubles a few times is not a repeated allocation. */
static void find_large_blocks(struct finder *finder, const struct part *part)
{
	double blocks = 0, total = 0, largest = 0;
	for (struct site **site = part->sites; site < part->end; site++) {
		blocks += (*site)->trend.large_blocks;
		total += (*site)->trend.large_bytes;
		largest = MAX(largest, (double)(*site)->trend.largest);
	}
	if (blocks < LEAST_LARGE_BLOCKS ||
	    (total < LEAST_LARGE_BLOCKS * largest && largest < ALWAYS_VERY_LARGE))
		return;
	add(finder, part->process,
	    phrase(finder,
	           "%s made %s very large blocks, of up to %s and %s in all. If libgc warns of "
	           "\"Repeated allocation of very large block\", look here: a false pointer to any "
	           "part of such a block keeps it. Reuse one, or use GC_malloc_ignore_off_page.",
	           site_and_type(finder, part->row), amount(finder, text_count(blocks)),
	           text_bytes(largest).text, bytes(finder, total)),
	    (struct finding){FINDING_LARGE_BLOCKS, part->row->name, .weight = total,
	                     .command = callers_command(finder, part->process),
	                     .evidence = {{"blocks", blocks},
	                                  {"bytes", total},
	                                  {"largest_bytes", largest}}});
}

/* A site that builds structures, and so has much alive at a time, does work and is not churn. */
static void find_churn(struct finder *finder, const struct part *part)
{
	double born = 0, total = 0, young = 0, most_left = 0;
	for (struct site **site = part->sites; site < part->end; site++) {
		born += (*site)->tally.born;
		total += (*site)->tally.bytes;
		young += (*site)->tally.survived[0] - (*site)->tally.freed;
		most_left = MAX(most_left, trend_most_left(*site));
	}
	const double all = part->process->trend.allocated;
	if (total < LEAST_CHURN || total < all / 5 || young < 0.9 * born ||
	    total < LEAST_TURNOVER * most_left ||
	    part->process->collections->len < LEAST_CHURN_COLLECTIONS)
		return;
	add(finder, part->process,
	    phrase(finder,
	           "%s churns: it made %s objects (%s, %s of all bytes), and %s of them were dead "
	           "by "
	           "their first collection. Reusing them would save collections.",
	           site_and_type(finder, part->row), amount(finder, text_count(born)),
	           bytes(finder, total), text_share(total, all).text, text_share(young, born).text),
	    (struct finding){
	            FINDING_CHURN, part->row->name, .weight = total,
	            .command = callers_command(finder, part->process),
	            .evidence = {{"born", born}, {"bytes", total}, {"died_young", young}}});
}

/* The peak */

static void note_peak_part(struct finder *finder, const struct part *part)
{
	struct part weighed = *part;
	for (struct site **site = part->sites; site < part->end; site++)
		weighed.at_peak += trend_at_peak(*site);
	GArray *parts = g_hash_table_lookup(finder->peak_parts, part->process);
	if (!parts) {
		parts = g_array_new(FALSE, FALSE, sizeof weighed);
		g_hash_table_insert(finder->peak_parts, (void *)part->process, parts);
	}
	g_array_append_val(parts, weighed);
}

static int largest_part_first(const void *left, const void *right)
{
	const struct part *a = left, *b = right;
	return (a->at_peak < b->at_peak) - (a->at_peak > b->at_peak);
}

static const char *make_up(struct finder *finder, GArray *parts, double peak)
{
	GString *text = g_string_new(NULL);
	g_array_sort(parts, largest_part_first);
	for (unsigned i = 0; i < MIN(parts->len, PEAK_PARTS_NAMED); i++) {
		const struct part *part = &g_array_index(parts, struct part, i);
		if (!i || part->at_peak >= peak / 20)
			g_string_append_printf(text, "%s%s %s", i ? ", " : "",
			                       text_share(part->at_peak, peak).text,
			                       shortened(finder, part->row->name));
	}
	return keep(finder, text);
}

/*
 * A peak stands out if the heap was far smaller for most of the work, or at most of the collections
 * both overall and afterwards. A heap that only builds up has none.
 */
static bool stands_out(const struct process *process, double low)
{
	double work_while_low = 0, allocated = 0;
	int overall = 0, afterwards = 0;
	for (unsigned i = 1; i <= process->trend.settled; i++) {
		const struct collection *collection = process_collection(process, i);
		const int vote = collection->census ? 0 : collection->live_bytes <= low ? 1 : -1;
		work_while_low += vote > 0 ? collection->allocated - allocated : 0;
		allocated = collection->allocated;
		overall += vote;
		afterwards += i > process->trend.peak ? vote : 0;
	}
	return work_while_low > allocated / 2 || (overall > 0 && afterwards > 0);
}

static void find_peak(struct finder *finder, const struct process *process)
{
	GArray *parts = g_hash_table_lookup(finder->peak_parts, process);
	if (!parts || !process->trend.peak)
		return;
	const struct collection *peak = process_collection(process, process->trend.peak);
	if (peak->live_bytes < MAX(LEAST_PEAK, LEAST_SAMPLES * (double)process->sample) ||
	    !stands_out(process, peak->live_bytes / PEAK_OVER_USUAL))
		return;
	const char *sentence = phrase(
	        finder, "Live bytes peaked at %s at %s, over %d times the usual. The peak was %s.",
	        bytes(finder, peak->live_bytes), text_time(moment(finder, peak)).text,
	        PEAK_OVER_USUAL, make_up(finder, parts, peak->live_bytes));
	const struct part *largest = &g_array_index(parts, struct part, 0);
	add(finder, process, sentence,
	    (struct finding){FINDING_PEAK, largest->row->name, .weight = peak->live_bytes,
	                     .command = page_command(finder),
	                     .evidence = {{"peak_bytes", peak->live_bytes},
	                                  {"at_ns", (double)moment(finder, peak)},
	                                  {"bytes", largest->at_peak}}});
}

/* Pauses */

static void find_pauses(struct finder *finder, const struct process *process)
{
	const struct collection *longest = NULL;
	unsigned count = 0;
	for (unsigned i = 1; i <= process->collections->len; i++) {
		const struct collection *collection = process_collection(process, i);
		if (collection->census || collection->pause < LONG_PAUSE_NS)
			continue;
		count++;
		longest = longest && longest->pause >= collection->pause ? longest : collection;
	}
	if (!longest)
		return;
	add(finder, process,
	    phrase(finder,
	           "%s collection%s stopped the program for %s or more. The longest pause, at %s, "
	           "took %s with %s alive. A pause grows with the live objects that may hold "
	           "pointers.",
	           text_count(count).text, count == 1 ? "" : "s", text_time(LONG_PAUSE_NS).text,
	           text_time(moment(finder, longest)).text, text_time(longest->pause).text,
	           bytes(finder, longest->live_bytes)),
	    (struct finding){FINDING_PAUSES, .weight = (double)longest->pause,
	                     .command = page_command(finder),
	                     .evidence = {{"long_pauses", count},
	                                  {"longest_ns", (double)longest->pause},
	                                  {"at_ns", (double)moment(finder, longest)},
	                                  {"live_bytes", longest->live_bytes}}});
}

static void for_each_part(struct finder *finder, enum grouping grouping,
                          void (*rule)(struct finder *, const struct part *))
{
	const GPtrArray *rows = report_rows(finder->report, grouping);
	FOR_EACH (struct row, row, rows) {
		struct site **at = (struct site **)row->sites->pdata, **end = at + row->sites->len;
		while (at < end) {
			struct part part = {row, (*at)->process, at, at, 0};
			while (at < end && (*at)->process == part.process)
				part.end = ++at;
			rule(finder, &part);
		}
	}
}

static int most_pressing_first(const void *left, const void *right)
{
	const struct finding *a = *(struct finding *const *)left,
	                     *b = *(struct finding *const *)right;
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	return (a->weight < b->weight) - (a->weight > b->weight);
}

static void finding_free(void *data)
{
	struct finding *finding = data;
	g_free(finding->sentence);
	g_free(finding->command);
	g_free(finding);
}

/* Workers that share a fault give one finding: that of the worst. */
static void drop_repeats(GPtrArray **findings)
{
	g_autoptr(GPtrArray) all = *findings;
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	*findings = g_ptr_array_new_with_free_func(finding_free);
	FOR_EACH (struct finding, finding, all)
		if (g_hash_table_add(seen, g_strconcat(finding_kind_names[finding->kind], " ",
		                                       finding->name, NULL)))
			g_ptr_array_add(*findings, finding);
		else
			finding_free(finding);
}

void findings_add(struct report *report, char *const *folders)
{
	g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 12);
	g_autoptr(GHashTable) peak_parts =
	        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	struct finder finder = {report, folders, texts, peak_parts};
	report->findings = g_ptr_array_new();
	for_each_part(&finder, BY_TYPE, find_growth);
	for_each_part(&finder, BY_TYPE, note_peak_part);
	for_each_part(&finder, BY_SITE, find_large_blocks);
	for_each_part(&finder, BY_SITE, find_churn);
	FOR_EACH (struct process, process, report->model->processes) {
		find_peak(&finder, process);
		find_pauses(&finder, process);
	}
	g_ptr_array_sort(report->findings, most_pressing_first);
	drop_repeats(&report->findings);
}
