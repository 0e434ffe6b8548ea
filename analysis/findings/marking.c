/* Finds a collector that takes much of the run, and pointer-free data that it scans needlessly. */
#include "finder.h"
#include "heap/answer.h"
#include "names/names.h"
#include "tune/tune.h"

enum { LEAST_NS = 40 * 1000 * 1000, LEAST_SCANNED = MB };
static const double least_share_of_run = 0.2, least_share_of_marking = 0.1;

/*
 * Returns a site's scanned bytes, summed over all collections. Each sample stands for all the
 * collections since the previous sample.
 */
static double marked_bytes(const struct site *site)
{
	const struct trend *trend = &site->process->trend;
	double sum = 0;
	for (unsigned i = 0; site->is_scanned && i < trend->samples; i++)
		if (!process_collection(site->process, trend->sampled[i])->census)
			sum += trend_sample(site, i) *
			       (trend->sampled[i] - (i ? trend->sampled[i - 1] : 0));
	return sum;
}

/* What libgc scanned, summed over a process's collections. */
struct marking {
	unsigned collections;
	double all, roots;
	double rounding; /* how much larger the objects are than was asked for */
};

static struct marking marking_of(const struct process *process)
{
	struct marking marking = {0};
	double asked = 0;
	FOR_EACH_ITEM (const struct collection, collection, process->collections) {
		if (collection->census || !collection->collector.is_known)
			continue;
		marking.all += (double)(collection->collector.scanned_bytes +
		                        collection->collector.root_bytes);
		marking.roots += (double)collection->collector.root_bytes;
		marking.collections++;
	}
	FOR_EACH (const struct site, site, process->sites)
		asked += marked_bytes(site);
	marking.rounding = asked > 0 ? CLAMP((marking.all - marking.roots) / asked, 1, 2) : 1;
	return marking;
}

/* Returns the bytes that numbers in objects of this type keep alive in the snapshot of the peak. */
static double falsely_retained(struct finder *finder, const struct process *process,
                               const char *type)
{
	const struct why_choice choice = {
	        .which = SNAPSHOT_PEAK, .process = process, .needs_no_retained = true};
	struct why *why = process->snapshots
	                          ? why_new(process->model, &choice, finder->report->symbols, NULL)
	                          : NULL;
	double bytes = 0;
	if (!why)
		return 0;
	FOR_EACH (const struct step, step, why->steps.all)
		bytes += step->is_suspect && path_cause(step)->holder == type ? (double)step->bytes
		                                                              : 0;
	why_free(why);
	return bytes;
}

static bool declares_no_pointer(struct finder *finder, const struct site *site)
{
	struct sources *sources = sources_new(finder->report->symbols);
	struct shape *shape = sources_site_type(sources, site->process, site).shape;
	/* Bytes may be anything, and a word-sized number on its own is often a tagged pointer. */
	const bool declares_none = shape ? shape->fields && shape_is_pointer_free(shape)
	                                 : lazy_regex_match(&language_c.numbers, site->type, NULL);
	sources_free(sources);
	return declares_none;
}

static void find_scanned_data(struct finder *finder, const struct part *part,
                              G_GNUC_UNUSED void *data)
{
	const struct process *process = part->process;
	const struct site *largest = *part->sites;
	double marked = 0, most = 0;
	for (struct site **site = part->sites; site < part->end; site++) {
		const double own = marked_bytes(*site);
		marked += own;
		largest = own > most ? *site : largest;
		most = MAX(most, own);
	}
	const struct marking marking =
	        marked >= LEAST_SCANNED ? marking_of(process) : (struct marking){0};
	const unsigned collections = marking.collections;
	const double all = marking.all / MAX(marking.rounding, 1);
	if (!collections || marked < all * least_share_of_marking ||
	    marked < LEAST_SCANNED * (double)collections || !*largest->type ||
	    !declares_no_pointer(finder, largest))
		return;
	const char *type = names_type(finder->report->symbols, largest),
	           *site = names_site(finder->report->symbols, largest);
	const double ns = finder_collecting(process, BY_ALLOCATION | BY_PROGRAM).ns *
	                  MIN(marked / all, 1),
	             retained = falsely_retained(finder, process, type);
	const struct stake in_run = finder_stake_in_run(process, ns),
	                   in_heap = finder_stake_in_heap(process, retained);
	finder_add(
	        finder, process,
	        finder_phrase(
	                finder,
	                "%s, made at %s, declares no pointer, but is scanned for pointers at every "
	                "collection. Its %s are %s of the marking, which costs about %s, or %s. %s "
	                "%s",
	                type, site, finder_bytes(finder, marked / collections),
	                text_share(MIN(marked, all), all).text, text_time((uint64_t)ns).text,
	                finder_stake_text(finder, in_run),
	                retained > 0 ? finder_phrase(finder,
	                                             "Numbers in it that look like addresses keep "
	                                             "%s alive, which is %s.",
	                                             finder_bytes(finder, retained),
	                                             finder_stake_text(finder, in_heap))
	                : process->has_snapshot
	                        ? "No number in it was seen to keep an object alive."
	                        : "Record with --heap to see what its numbers keep alive.",
	                finder_cure(largest, CURE_SCANNED_DATA)),
	        (struct finding){
	                FINDING_SCANNED_DATA, type,
	                .stake = in_heap.share > in_run.share ? in_heap : in_run,
	                .cost = MIN(in_run.share + in_heap.share, 1),
	                .command = retained > 0 && !finder->folders[1]
	                                   ? finder_command(finder, "why --snapshot peak", NULL)
	                                   : finder_page_command(finder),
	                .site = site,
	                .evidence = {{"scanned_bytes", marked / collections},
	                             {"marking_ns", ns},
	                             {"retained_bytes", retained}}});
}

static const char *gain_of(struct finder *finder, const struct tune *tune)
{
	if (!tune->recommended)
		return tune->obstacle ? "" : " No setting would gain much.";
	g_autofree char *environment = tune_environment(tune->recommended->settings);
	return finder_phrase(finder, " With %s it would take about %s, in a heap of %s.",
	                     environment, text_time(tune->recommended->outcome.gc_ns).text,
	                     text_bytes((double)tune->recommended->outcome.peak_heap).text);
}

static const char *labelled(struct finder *finder, const char *lead, GHashTable *portions)
{
	const char *text = finder_portions(finder, portions, NULL);
	return *text ? finder_phrase(finder, " %s %s.", lead, text) : "";
}

static const char *causes_of(struct finder *finder, const struct process *process,
                             unsigned collections)
{
	const struct collecting asked = finder_collecting(process, BY_PROGRAM);
	GHashTable *triggers = NULL;
	if (asked.count > collections / 2)
		return finder_phrase(
		        finder,
		        " The program itself asks for %s of them, which take %s. Remove "
		        "those calls, or make fewer.",
		        text_count(asked.count).text, text_time((uint64_t)asked.ns).text);
	FOR_EACH (const struct site, site, process->sites)
		if (site->triggers)
			portions_add(&triggers, names_site(finder->report->symbols, site),
			             site->triggers);
	return labelled(
	        finder,
	        asked.count ? finder_phrase(finder,
	                                    "The program itself asks for %s of them. The others "
	                                    "are triggered by allocations at",
	                                    text_count(asked.count).text)
	                    : "Collections are triggered by allocations at",
	        triggers);
}

/* The collections that gclife forced are not the program's cost, so they do not count. */
static void find_gc_time(struct finder *finder, const struct process *process)
{
	const struct collecting own = finder_collecting(process, BY_ALLOCATION | BY_PROGRAM);
	const struct stake stake = finder_stake_in_run(process, own.ns);
	const struct marking marking = marking_of(process);
	if (own.ns < LEAST_NS || stake.share < least_share_of_run || !marking.collections)
		return;
	GHashTable *types = NULL;
	FOR_EACH (const struct site, site, process->sites) {
		const double marked = marked_bytes(site);
		if (marked > 0)
			portions_add(&types, names_type(finder->report->symbols, site),
			             marked * marking.rounding);
	}
	portions_add(&types, "static data", marking.roots);
	struct tune *tune = tune_new(process->model, (struct tune_question){.process = process});
	const double saved =
	        tune->recommended ? MAX(own.ns - (double)tune->recommended->outcome.gc_ns, 0) : 0;
	finder_add(finder, process,
	           finder_phrase(finder, "The collector takes %s: %s in %s collections.%s%s%s",
	                         finder_stake_text(finder, stake), text_time((uint64_t)own.ns).text,
	                         text_count(own.count).text, causes_of(finder, process, own.count),
	                         labelled(finder, "Marking is spent on", types),
	                         gain_of(finder, tune)),
	           (struct finding){
	                   FINDING_GC_TIME, .stake = stake,
	                   .command = tune->obstacle || finder->folders[1]
	                                      ? finder_page_command(finder)
	                                      : finder_command(finder, "tune", NULL),
	                   .evidence = {{"gc_ns", own.ns},
	                                {"run_ns", finder_run_ns(process)},
	                                {"collections", own.count},
	                                {"saved_ns", saved},
	                                {"asked", finder_collecting(process, BY_PROGRAM).count}}});
	tune_free(tune);
}

void find_marking_costs(struct finder *finder)
{
	finder_for_each_part(finder, BY_TYPE, find_scanned_data, NULL);
	FOR_EACH (struct process, process, finder->report->model->processes)
		find_gc_time(finder, process);
}
