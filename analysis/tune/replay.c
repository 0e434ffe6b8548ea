#include "replay.h"

#include "format/wire.h"

#include <math.h>

/* The first three are libgc's values in its usual configuration. */
enum {
	BLOCK = 4096,
	LEAST_STEP = 16 * BLOCK,
	LARGEST_STEP = 2048 * BLOCK,
	MOST_COLLECTIONS = 50 * 1000 * 1000
};
/* What a collection takes for each byte of the heap, to clear marks and find empty blocks. */
static const double ns_for_heap_byte = 0.012;

/* The state that one collection left. */
struct point {
	double at; /* bytes allocated and not freed by hand */
	double scanned, atomic, roots;
	double unusable; /* free bytes that were left when the heap next counted as full */
	double ns;       /* the collection's time, less the part that depends on the heap's size */
	uint32_t flags;
};

static struct point *point_at(const struct replay *replay, unsigned index)
{
	return &g_array_index(replay->points, struct point, index);
}

static double heap_of(const struct collection *collection)
{
	return (double)(collection->heap_size + collection->collector.unmapped_bytes);
}

/*
 * gclife's last collection runs after main has returned and its variables are gone, so more may
 * have been live just before it. If the live bytes were rising, we assume that they kept rising at
 * the same rate.
 */
static struct point point_at_exit(const struct replay *replay, const struct point *found)
{
	const struct point *last = point_at(replay, replay->points->len - 1),
	                   *before = point_at(replay, MAX(replay->points->len, 2) - 2);
	const double onwards =
	        last->at > before->at ? (found->at - last->at) / (last->at - before->at) : 0;
	struct point end = *last;
	end.at = found->at;
	end.flags = 0;
	end.scanned = MAX(found->scanned,
	                  last->scanned + CLAMP((last->scanned - before->scanned) * onwards, 0,
	                                        found->at - last->at));
	end.atomic =
	        MAX(found->atomic, last->atomic + CLAMP((last->atomic - before->atomic) * onwards,
	                                                0, found->at - last->at));
	return end;
}

static void add_point(struct replay *replay, const struct collection *collection, double freed)
{
	const struct collector *state = &collection->collector;
	struct point *last = point_at(replay, replay->points->len - 1);
	struct point point = {
	        MAX((double)state->allocated - freed, last->at),
	        (double)state->scanned_bytes,
	        (double)state->atomic_bytes,
	        (double)state->root_bytes,
	        last->unusable,
	        MAX((double)collection->duration - ns_for_heap_byte * heap_of(collection),
	            0.3 * (double)collection->duration),
	        state->flags};
	replay->most_live = MAX(replay->most_live, (uint64_t)MAX(point.scanned + point.atomic,
	                                                         collection->live_bytes));
	if (collection->census) {
		point = point_at_exit(replay, &point);
	} else if (!(state->flags & (WIRE_COLLECTOR_ASKED | WIRE_COLLECTOR_FORCED))) {
		point.unusable = last->unusable = MAX(heap_of(collection) - last->scanned -
		                                              last->atomic - (point.at - last->at),
		                                      0);
	}
	if (replay->points->len == 1) {
		last->roots = point.roots;
		last->ns = point.ns;
	}
	g_array_append_val(replay->points, point);
}

static void observe(struct replay *replay, const struct collection *collection)
{
	const struct collector *state = &collection->collector;
	replay->observed.peak_heap = MAX(replay->observed.peak_heap, (uint64_t)heap_of(collection));
	if (collection->census)
		return;
	replay->observed.collections++;
	replay->observed.gc_ns += collection->duration;
	replay->is_whole &= state->is_known;
	replay->flags |= state->flags;
	replay->asked += !!(state->flags & WIRE_COLLECTOR_ASKED);
	replay->forced += !!(state->flags & WIRE_COLLECTOR_FORCED);
	replay->natural += !(state->flags & (WIRE_COLLECTOR_ASKED | WIRE_COLLECTOR_FORCED));
}

struct replay replay_new(const struct process *process)
{
	const unsigned count = process->collections->len;
	struct replay replay = {process, g_array_new(FALSE, TRUE, sizeof(struct point)),
	                        .is_whole = count && process_collection(process, count)->census &&
	                                    process_collection(process, count)->collector.divisor};
	double freed = 0;
	g_array_set_size(replay.points, 1);
	FOR_EACH_ITEM (const struct collection, collection, process->collections) {
		const struct collector *state = &collection->collector;
		observe(&replay, collection);
		add_point(&replay, collection, freed += (double)state->freed);
		replay.observed_settings = (struct gc_settings){state->initial_heap, state->divisor,
		                                                state->maximum_heap};
		replay.own_heap =
		        MAX(replay.own_heap, state->requested_heap - MIN(state->requested_heap,
		                                                         state->initial_heap));
	}
	return replay;
}

void replay_clear(struct replay *replay)
{
	g_clear_pointer(&replay->points, g_array_unref);
}

struct run {
	const struct replay *replay;
	struct gc_settings settings;
	uint32_t fixed; /* flags that mark the collections which no setting moves */
	double least_step, largest_step;
	double heap;
	unsigned segment, next_fixed;
	struct gc_outcome outcome;
};

static double between(double a, double b, double share)
{
	return a + (b - a) * share;
}

/* Interpolates the state. `at` must not decrease from one call to the next. */
static struct point state_at(struct run *run, double at)
{
	const struct replay *replay = run->replay;
	while (run->segment + 2 < replay->points->len &&
	       point_at(replay, run->segment + 1)->at <= at)
		run->segment++;
	const struct point *a = point_at(replay, run->segment), *b = a + 1;
	const double share = b->at > a->at ? MIN((at - a->at) / (b->at - a->at), 1) : 1;
	return (struct point){at,
	                      between(a->scanned, b->scanned, share),
	                      between(a->atomic, b->atomic, share),
	                      between(a->roots, b->roots, share),
	                      between(a->unusable, b->unusable, share),
	                      between(a->ns, b->ns, share),
	                      0};
}

/*
 * Returns the position of the next collection that happens whatever the heap's size, or of the end.
 */
static double next_stop(struct run *run)
{
	const struct replay *replay = run->replay;
	while (run->next_fixed + 1 < replay->points->len &&
	       !(point_at(replay, run->next_fixed)->flags & run->fixed))
		run->next_fixed++;
	return point_at(replay, run->next_fixed)->at;
}

/* Grows the heap as GC_collect_or_expand does. Returns false if the heap is at its maximum. */
static bool grow(struct run *run)
{
	const double wanted = CLAMP(floor(run->heap / BLOCK / (double)run->settings.divisor + 1) *
	                                    BLOCK,
	                            run->least_step, run->largest_step),
	             most = run->settings.maximum_heap ? (double)run->settings.maximum_heap
	                                               : INFINITY,
	             step = run->heap + wanted <= most ? wanted : run->least_step;
	if (run->heap + step > most)
		return false;
	run->heap += step;
	return true;
}

/*
 * Returns the bytes allocated from the end of one collection to the next, but no more than `most`.
 */
static double interval(struct run *run, const struct point *state, double most)
{
	const double threshold = (2 * state->scanned + state->atomic / 4 + state->roots) /
	                         (double)run->settings.divisor,
	             taken = state->scanned + state->atomic + state->unusable;
	while (run->heap - taken < MIN(threshold, most) && grow(run))
		continue;
	run->outcome.runs_out |= run->heap - taken < MIN(BLOCK, most);
	return MAX(run->heap - taken, BLOCK);
}

static struct gc_settings completed(struct gc_settings settings, struct gc_settings observed)
{
	return (struct gc_settings){
	        settings.initial_heap ? settings.initial_heap : observed.initial_heap,
	        settings.divisor ? settings.divisor : observed.divisor,
	        settings.maximum_heap ? settings.maximum_heap : observed.maximum_heap};
}

struct gc_outcome replay_run(const struct replay *replay, struct gc_settings settings,
                             bool is_as_observed)
{
	const bool is_large = replay->flags & WIRE_COLLECTOR_LARGE_CONFIG;
	struct run run = {replay,
	                  completed(settings, replay->observed_settings),
	                  WIRE_COLLECTOR_ASKED | (is_as_observed ? WIRE_COLLECTOR_FORCED : 0U),
	                  is_large ? 4 * LEAST_STEP : LEAST_STEP,
	                  is_large ? 2 * LARGEST_STEP : LARGEST_STEP,
	                  .next_fixed = 1};
	double ns = 0;
	run.heap = MAX((double)MAX(run.settings.initial_heap, replay->own_heap), run.least_step);
	for (struct point state = state_at(&run, 0);
	     !run.outcome.runs_out && run.outcome.collections < MOST_COLLECTIONS;) {
		const double stop = next_stop(&run),
		             full = state.at + interval(&run, &state, stop - state.at);
		if (full >= stop && ++run.next_fixed == replay->points->len)
			break;
		state = state_at(&run, MIN(full, stop));
		ns += state.ns + ns_for_heap_byte * run.heap;
		run.outcome.collections++;
	}
	/* The replay's collections may all have missed the moment at which most was live. */
	while (!run.outcome.runs_out && run.heap < (double)replay->most_live)
		run.outcome.runs_out = !grow(&run);
	run.outcome.may_run_out = run.settings.maximum_heap && !run.outcome.runs_out &&
	                          run.settings.maximum_heap < replay->observed.peak_heap;
	run.outcome.gc_ns = (uint64_t)ns;
	run.outcome.peak_heap = MAX((uint64_t)run.heap, replay->most_live);
	return run.outcome;
}
