/*
 * Finds a heap that stays resident although little of it is in use. libgc collects only when the
 * program allocates, and gives a block back only after it has been free for several collections.
 */
#include "finder.h"
#include "format/wire.h"
#include "model/found.h"
#include "model/resident.h"

enum { LEAST_BYTES = 20 * MB };
static const double least_ns = 0.9e9, least_share_of_heap = 0.6, least_share_of_memory = 0.3;

/* A stretch of time without a collection, in which the heap's resident bytes hardly changed. */
struct lull {
	const struct collection *before, *after; /* each may be null */
	uint64_t start, end;
	double resident, free, unused; /* `unused` is the free blocks and the garbage */
};

static double used_blocks(const struct collection *collection)
{
	return (double)(collection->heap_size - MIN(collection->free_bytes, collection->heap_size));
}

/* The blocks that the last collection freed stayed free, but for what was allocated after it. */
static double free_during(const struct process *process, const struct lull *lull)
{
	if (!lull->before)
		return 0;
	const double allocated = lull->after && lull->after->collector.allocated
	                                 ? (double)(lull->after->collector.allocated -
	                                            lull->before->collector.allocated)
	                                 : process->trend.work - lull->before->work;
	return MAX(lull->resident - used_blocks(lull->before) - allocated, 0);
}

/*
 * The recorder's search misses some roots, so it counts only as far as the next collection or a
 * snapshot agrees. An interpreter has stacks of its own, which the search misses altogether.
 */
static double unused_during(const struct process *process, const struct lull *lull,
                            double reachable)
{
	const struct found *found = process->found;
	if (reachable <= 0 || language_of_process(process)->shared_library)
		return 0;
	if (lull->after && !lull->after->is_partial) {
		const struct collector *state = &lull->after->collector;
		const double live = process->start_flags & (WIRE_START_LATE | WIRE_START_FORKED)
		                            ? (double)(state->scanned_bytes + state->atomic_bytes)
		                            : lull->after->unfocused_live_bytes,
		             added = MAX((double)lull->after->heap_size - lull->resident, 0);
		return lull->resident - MAX(reachable, live - (lull->after->census ? 0 : added));
	}
	return found && found->has_survey && found->survey.time >= lull->start
	               ? lull->resident - MAX(reachable, (double)found->survey.live_bytes)
	               : 0;
}

static bool is_within(const struct memory_sample *sample, const struct lull *lull)
{
	return fabs((double)sample->bytes[MEMORY_HEAP] - lull->resident) <= lull->resident / 10 &&
	       (!lull->after || sample->time < lull->after->time);
}

/* Returns the lull that begins with the sample `*at`, and moves that on to the first one after it.
 */
static struct lull next_lull(const struct process *process, const struct memory_sample **at,
                             const struct memory_sample *end, unsigned *collections)
{
	struct lull lull = {.start = (*at)->time, .resident = (double)(*at)->bytes[MEMORY_HEAP]};
	while (*collections < process->collections->len &&
	       process_collection(process, *collections + 1)->time <= lull.start)
		++*collections;
	lull.before = *collections ? process_collection(process, *collections) : NULL;
	lull.after = *collections < process->collections->len
	                     ? process_collection(process, *collections + 1)
	                     : NULL;
	const struct memory_sample *earlier = resident_at(process->resident, lull.start - 1);
	if (earlier && lull.before && is_within(earlier, &lull))
		lull.start = MAX(earlier->time, lull.before->time);
	double reachable = 0;
	for (; *at < end && is_within(*at, &lull); ++*at) {
		reachable = (*at)->reachable ? (double)(*at)->reachable : reachable;
		lull.end = (*at)->time;
	}
	/* A sample is written soon after any notable change, so the last one holds until the next.
	 */
	lull.end = MAX(lull.end, MIN(*at < end ? (*at)->time : process->last_time,
	                             lull.after ? lull.after->time : UINT64_MAX));
	const uint64_t middle = (lull.start + lull.end) / 2;
	lull.resident = (double)resident_at(process->resident, middle)->bytes[MEMORY_HEAP];
	lull.free = free_during(process, &lull);
	const double unused = unused_during(process, &lull, reachable);
	lull.unused = MAX(lull.free, unused);
	return lull;
}

static double weight_of(const struct process *process, const struct lull *lull)
{
	const double length = (double)(lull->end - lull->start);
	return length >= least_ns && lull->unused >= LEAST_BYTES &&
	                       lull->unused >= lull->resident * least_share_of_heap &&
	                       finder_stake_in_memory(process, lull->unused).share >=
	                               least_share_of_memory
	               ? lull->unused * length
	               : 0;
}

static const char *contents_of(struct finder *finder, const struct lull *lull)
{
	const double garbage = lull->unused - lull->free;
	if (lull->free < lull->unused / 20)
		return "garbage that no collection had reached";
	if (garbage < lull->unused / 20)
		return "free blocks";
	return finder_phrase(finder, "free blocks (%s) and garbage (%s)",
	                     text_bytes(lull->free).text, text_bytes(garbage).text);
}

/* The search for what is reachable cannot see the registers of a process that it does not stop. */
static const char *evidence_of(const struct lull *lull)
{
	return lull->free < lull->unused / 2 ? " No variable or stack led to the garbage; only a "
	                                       "register could have held it."
	                                     : "";
}

static void add_finding(struct finder *finder, const struct process *process,
                        const struct lull *lull)
{
	const struct stake stake = finder_stake_in_memory(process, lull->unused);
	finder_add(finder, process,
	           finder_phrase(
	                   finder,
	                   "%s of libgc's heap stayed resident for %s, from %s on, as %s. That is "
	                   "%s.%s libgc "
	                   "collects only when the program allocates, and gives a block back only "
	                   "after it has "
	                   "stayed free for several collections. %s",
	                   text_bytes(lull->unused).text, text_time(lull->end - lull->start).text,
	                   text_time(finder_moment(finder, lull->start)).text,
	                   contents_of(finder, lull), finder_stake_text(finder, stake),
	                   evidence_of(lull),
	                   language_cure(language_of_process(process), CURE_UNRETURNED_MEMORY)),
	           (struct finding){
	                   FINDING_UNRETURNED_MEMORY, .stake = stake,
	                   .command = finder_page_command(finder),
	                   .evidence = {{"bytes", lull->unused},
	                                {"garbage_bytes", lull->unused - lull->free},
	                                {"free_bytes", lull->free},
	                                {"duration_ns", (double)(lull->end - lull->start)},
	                                {"at_ns", (double)finder_moment(finder, lull->start)}}});
}

static void judge(struct finder *finder, const struct process *process)
{
	const GArray *samples = process->resident->samples;
	const struct memory_sample *at = (const void *)samples->data, *end = at + samples->len;
	struct lull worst = {0};
	for (unsigned collections = 0; at < end;) {
		const struct lull lull = next_lull(process, &at, end, &collections);
		worst = weight_of(process, &lull) > weight_of(process, &worst) ? lull : worst;
	}
	if (worst.end)
		add_finding(finder, process, &worst);
}

void find_unreturned_memory(struct finder *finder)
{
	FOR_EACH (const struct process, process, finder->report->model->processes)
		if (process->resident && process->resident->own_peak >= LEAST_BYTES)
			judge(finder, process);
}
