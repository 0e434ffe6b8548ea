/* Finds a heap that grew far beyond its live data while collection was turned off. */
#include "addresses.h"
#include "format/wire.h"
#include "model/found.h"
#include "model/overheads.h"

enum { LEAST_WASTE = 4 * MB };
static const double least_share = 0.2, usual_room = 1.5; /* of a heap over its live data */

static const char *cure_of(const struct process *process, enum wire_disabling means)
{
	if (means == WIRE_DISABLED_BY_ENVIRONMENT)
		return "Remove GC_DONT_GC from the environment.";
	return finder_process_cure(process, means == WIRE_DISABLED_AUTOMATIC ? CURE_NO_AUTOMATIC
	                                                                     : CURE_DISABLED);
}

static const char *cause_of(struct finder *finder, const struct disabling *worst, const char *call)
{
	if (worst->means == WIRE_DISABLED_BY_ENVIRONMENT)
		return ", by the environment variable GC_DONT_GC";
	return call ? finder_phrase(finder, ", by the call in %s", call) : "";
}

/* Returns how much larger libgc's objects are than what the program asked for. */
static double rounding_in(const struct process *process)
{
	const struct collection *last =
	        process->collections->len ? process_collection(process, process->collections->len)
	                                  : NULL;
	return last && last->allocated > 0
	               ? CLAMP((double)last->collector.allocated / last->allocated, 1, 2)
	               : 1;
}

static const char *live_data(struct finder *finder, const struct process *process)
{
	if (!process->collections->len && !process->has_snapshot)
		return "No collection followed, so it is not known how much of that was garbage.";
	const char *hint = process->has_snapshot
	                           ? ""
	                           : " Record with --heap to see how much was in use in between.";
	if (process->peak.bytes < 1)
		return finder_phrase(finder, "Nothing was alive at the next collection.%s", hint);
	return finder_phrase(finder, "The most that a %s found alive is %s.%s",
	                     process->has_snapshot ? "collection or a snapshot" : "collection",
	                     finder_bytes(finder, process->peak.bytes), hint);
}

static void judge_recording(struct finder *finder, const struct process *process,
                            const struct disablings *all)
{
	const struct disabling *latest = &all->latest,
	                       *worst = disabling_growth(latest) >= disabling_growth(&all->worst)
	                                        ? latest
	                                        : &all->worst;
	const double heap = (double)MAX(latest->heap_after, worst->heap_after),
	             growth = MIN((double)(all->growth + disabling_growth(latest)), heap),
	             allocated = (double)(all->allocated + latest->allocated),
	             ns = MIN((double)(all->duration + latest->duration), finder_run_ns(process)),
	             waste = MIN(MIN(growth, allocated),
	                         heap - process->peak.bytes * rounding_in(process) * usual_room);
	if (waste < MAX(LEAST_WASTE, finder_largest_heap(process) * least_share))
		return;
	const struct stake stake = finder_stake_in_heap(process, growth);
	const char *call = worst->means == WIRE_DISABLED_BY_ENVIRONMENT
	                           ? NULL
	                           : addresses_call(finder, process, worst->frames);
	finder_add(finder, process,
	           finder_phrase(
	                   finder,
	                   "Collection was turned off for %s%s%s, which is %s%s. Meanwhile the "
	                   "program allocated %s, and the heap grew %sto %s. %s %s",
	                   all->count || process->start_flags & WIRE_START_LATE ? "at least " : "",
	                   text_time((uint64_t)ns).text,
	                   all->count ? finder_phrase(finder, " in %s stretches",
	                                              text_count((double)all->count + 1).text)
	                              : "",
	                   finder_stake_text(finder, finder_stake_in_run(process, ns)),
	                   cause_of(finder, worst, call), text_bytes(allocated).text,
	                   growth < 0.9 * heap
	                           ? finder_phrase(finder, "by %s, ", text_bytes(growth).text)
	                           : "",
	                   text_bytes(heap).text, live_data(finder, process),
	                   cure_of(process, worst->means)),
	           (struct finding){FINDING_COLLECTION_DISABLED, .stake = stake,
	                            .urgency = URGENCY_OF_LEAK,
	                            .command = finder_page_command(finder), .site = call,
	                            .evidence = {{"disabled_ns", ns},
	                                         {"allocated_bytes", allocated},
	                                         {"growth_bytes", growth},
	                                         {"heap_bytes", heap}}});
}

/* A program may turn collection off for a moment, so the heap must show that it has lasted. */
static void judge_snapshot(struct finder *finder, const struct process *process,
                           const struct disabling *disabling)
{
	const struct heap_survey *survey = &process->found->survey;
	const double garbage = (double)survey->garbage_bytes;
	const struct stake stake = finder_stake_in_heap(process, garbage);
	if (garbage < LEAST_WASTE || stake.share < least_share)
		return;
	finder_add(finder, process,
	           finder_phrase(
	                   finder,
	                   "Collection is turned off, and %s of garbage has piled up, which is %s. "
	                   "A snapshot does not show since when, or by which call; a recording "
	                   "does. %s",
	                   text_bytes(garbage).text, finder_stake_text(finder, stake),
	                   cure_of(process, disabling->means)),
	           (struct finding){FINDING_COLLECTION_DISABLED, .stake = stake,
	                            .urgency = URGENCY_OF_LEAK,
	                            .command = finder_page_command(finder),
	                            .evidence = {{"garbage_bytes", garbage},
	                                         {"heap_bytes", (double)survey->heap_size}}});
}

void find_disabled_collection(struct finder *finder)
{
	FOR_EACH (struct process, process, finder->report->model->processes) {
		const struct disablings *all =
		        process->overheads ? &process->overheads->disablings : NULL;
		if (all && all->latest.frames && process->found && process->found->is_alone)
			judge_snapshot(finder, process, &all->latest);
		else if (all && all->latest.frames)
			judge_recording(finder, process, all);
	}
}
