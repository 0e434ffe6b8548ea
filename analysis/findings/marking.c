/* Finds a collector that takes much of the run, and pointer-free data that it scans needlessly. */
#include "finder.h"
#include "heap/answer.h"
#include "names/names.h"
#include "scanned.h"
#include "tune/tune.h"

enum { LEAST_NS = 40 * 1000 * 1000, LEAST_SCANNED = MB };
static const double least_share_of_run = 0.2, least_share_of_marking = 0.1;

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

/* `known` remembers the sums of each process, since they take a pass over all its sites. */
static struct scanned_sums sums_of(GHashTable *known, const struct process *process)
{
	const struct scanned_sums *found = g_hash_table_lookup(known, process);
	if (found)
		return *found;
	const struct scanned_sums sums = scanned_sums(process);
	g_hash_table_insert(known, (void *)process, g_memdup2(&sums, sizeof sums));
	return sums;
}

static void find_scanned_data(struct finder *finder, const struct part *part, void *known_sums)
{
	const struct process *process = part->process;
	const struct site *largest = *part->sites;
	double marked = 0, most = 0;
	for (struct site **site = part->sites; site < part->end; site++) {
		const double own = scanned_of_site(*site);
		marked += own;
		largest = own > most ? *site : largest;
		most = MAX(most, own);
	}
	const struct scanned_sums sums =
	        marked >= LEAST_SCANNED ? sums_of(known_sums, process) : (struct scanned_sums){0};
	const unsigned collections = sums.collections;
	const double all = sums.rounding > 0 ? sums.all / sums.rounding : INFINITY;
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
	                "collection. Its %s are %s of the marking%s. %s "
	                "%s",
	                type, site, finder_bytes(finder, marked / collections),
	                text_share(MIN(marked, all), all).text,
	                ns >= 1 ? finder_phrase(finder, ", which costs about %s, or %s",
	                                        text_time((uint64_t)ns).text,
	                                        finder_stake_text(finder, in_run))
	                        : "",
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

static const char *gain_of(struct finder *finder, const struct tune *tune, double gc_ns)
{
	if (!tune->recommended || (double)tune->recommended->outcome.gc_ns >= gc_ns)
		return tune->obstacle ? "" : " No setting would save much time.";
	g_autofree char *environment = tune_environment(tune->recommended->settings);
	if (!tune->recommended->outcome.gc_ns)
		return finder_phrase(
		        finder, " With %s the program would not need to collect, in a heap of %s.",
		        environment, text_bytes((double)tune->recommended->outcome.peak_heap).text);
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
	if (asked.count == collections)
		return collections == 1 ? " The program itself asks for it."
		                        : " The program itself asks for all of them. Remove those "
		                          "calls, or make fewer.";
	if (asked.count > collections / 2)
		return finder_phrase(
		        finder,
		        " The program itself asks for %s of them, which take %s. Remove "
		        "those calls, or make fewer.",
		        text_count(asked.count).text, text_time((uint64_t)asked.ns).text);
	FOR_EACH (const struct site, site, process->sites)
		if (site->figures->rarities->triggers)
			portions_add(&triggers, names_site(finder->report->symbols, site),
			             site->figures->rarities->triggers);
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
static void find_gc_time(struct finder *finder, const struct process *process,
                         GHashTable *known_sums)
{
	const struct collecting own = finder_collecting(process, BY_ALLOCATION | BY_PROGRAM);
	const struct stake stake = finder_stake_in_run(process, own.ns);
	if (own.ns < LEAST_NS || stake.share < least_share_of_run ||
	    !sums_of(known_sums, process).collections)
		return;
	const char *marking = scanned_portions(finder, process);
	struct tune *tune = tune_new(process->model, (struct tune_question){.process = process});
	const double saved =
	        tune->recommended ? MAX(own.ns - (double)tune->recommended->outcome.gc_ns, 0) : 0;
	finder_add(
	        finder, process,
	        finder_phrase(finder, "The collector takes %s: %s in %s.%s%s%s",
	                      finder_stake_text(finder, stake), text_time((uint64_t)own.ns).text,
	                      finder_counted(finder, own.count, "collection"),
	                      causes_of(finder, process, own.count),
	                      *marking ? finder_phrase(finder, " Marking is spent on %s.", marking)
	                               : "",
	                      gain_of(finder, tune, own.ns)),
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
	g_autoptr(GHashTable) known_sums = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	finder_for_each_part(finder, BY_TYPE, find_scanned_data, known_sums);
	FOR_EACH (struct process, process, finder->report->model->processes)
		find_gc_time(finder, process, known_sums);
}
