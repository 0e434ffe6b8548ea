#include "replay.h"

#include "format/wire.h"

#include <math.h>

enum { STEPS_FOR_POINT = 1000, SPARE_STEPS = 5 * 1000 * 1000 };

/* What a replay assumes where the recording does not decide. */
struct luck {
	double live, unusable, threshold; /* factors on those figures */
	/* A request that jolted the recorded heap fails in a heap of up to this many times its
	 * size. */
	double jolt_reach;
	bool jolt_grows; /* the request still fails after a collection, if it did in the recording
	                  */
	/* Where the live data end between their least (0) and their most (1). NAN means as is
	 * likely. */
	double end;
};

static const struct luck usual_luck = {1, 1, 1, 1.1, true, NAN};
static const struct luck other_luck[] = {
        {0.95, 0.6, 1.5, 4, true, 0},    /* the heap grows at every chance */
        {1.05, 1.5, 0.85, 0, true, NAN}, /* the heap stays small and crowded */
        {1.1, 1.5, 1.1, 2, true, NAN},   /* the heap is crowded, and grows early */
        {1, 1, 0.9, 0, true, 0},         /* the heap stays small, and has room */
        {1, 1.2, 1, 8, false, 0.15},     /* large requests force collections */
        {1, 1.2, 1, 1.1, true, 1},       /* all that was born since the last collection lives */
};

struct run {
	const struct demand *demand;
	const struct luck *luck;
	struct gc_settings settings;
	uint32_t fixed;        /* flags that mark the collections which no setting moves */
	double maximum;        /* of the heap, or INFINITY */
	struct live_point end; /* in place of the last point */
	double at, heap, used, ns;
	struct live_point left; /* by the latest collection */
	double gross_then;      /* the gross bytes at that collection */
	/* Indexes into the demand's arrays, which only move forwards. */
	unsigned segment, next_fixed, next_fill, next_jolt;
	uint64_t collections, natural;
	bool is_at_maximum, runs_out;
};

static double between(double a, double b, double share)
{
	return a + (b - a) * share;
}

static double share_of(double at, double from, double to)
{
	return to > from ? CLAMP((at - from) / (to - from), 0, 1) : 1;
}

static struct live_point blend(const struct live_point *a, const struct live_point *b, double share)
{
	return (struct live_point){between(a->at, b->at, share),
	                           between(a->scanned, b->scanned, share),
	                           between(a->atomic, b->atomic, share),
	                           between(a->roots, b->roots, share),
	                           a->divisor,
	                           between(a->ns, b->ns, share),
	                           0};
}

static const struct live_point *point_in(const struct run *run, unsigned index)
{
	return index + 1 < run->demand->points->len ? demand_point(run->demand, index) : &run->end;
}

/* Interpolates the live data at the run's position. */
static struct live_point live_now(struct run *run)
{
	while (run->segment + 2 < run->demand->points->len &&
	       point_in(run, run->segment + 1)->at <= run->at)
		run->segment++;
	const struct live_point *a = point_in(run, run->segment),
	                        *b = point_in(run, run->segment + 1);
	struct live_point now = blend(a, b, share_of(run->at, a->at, b->at));
	now.at = run->at;
	now.scanned *= run->luck->live;
	now.atomic *= run->luck->live;
	if (!(run->demand->flags & WIRE_COLLECTOR_OWN_DIVISOR))
		now.divisor = (double)run->settings.divisor;
	return now;
}

static const struct shortage *fill_in(const struct run *run, unsigned index)
{
	return &g_array_index(run->demand->fills, struct shortage, index);
}

/* Moves the run on, and keeps `next_fill` at the first fill that is not behind it. */
static void advance(struct run *run, double at)
{
	run->at = MAX(run->at, at);
	while (run->next_fill + 1 < run->demand->fills->len &&
	       fill_in(run, run->next_fill)->at < run->at)
		run->next_fill++;
}

/*
 * Free space that no request can use is partly in proportion to the heap, and partly a few blocks
 * for each size of object. So it is taken to grow more slowly than the heap does.
 */
static double unusable_at(const struct run *run, unsigned fill, double at)
{
	const struct shortage *b = fill_in(run, fill), *a = fill ? b - 1 : b;
	const double share = share_of(at, a->at, b->at),
	             ratio = run->heap / MAX(between(a->heap, b->heap, share), 1);
	return between(a->unusable, b->unusable, share) * MIN(ratio, sqrt(ratio)) *
	       run->luck->unusable;
}

static double gross_now(const struct run *run)
{
	const struct shortage *b = fill_in(run, run->next_fill),
	                      *a = run->next_fill ? b - 1 : &(struct shortage){0};
	return between(a->gross, b->gross, share_of(run->at, a->at, b->at));
}

/* Returns the bytes of the heap that requests can still use at a position before this fill. */
static double room_at(const struct run *run, unsigned fill, double at)
{
	return run->heap - run->left.scanned - run->left.atomic - (at - run->left.at) -
	       unusable_at(run, fill, at);
}

/* Returns the position at which the heap is next full, or `stop` if it is not full before that. */
static double next_full(const struct run *run, double stop)
{
	double from = run->at, room = room_at(run, run->next_fill, from);
	for (unsigned i = run->next_fill; room > 0 && i < run->demand->fills->len; i++) {
		const double to = MIN(fill_in(run, i)->at, stop), then = room_at(run, i, to);
		if (then < 1)
			return between(from, to, MIN(room / MAX(room - then, 1), 1));
		if (to >= stop)
			break;
		from = to;
		room = then;
	}
	return room > 0 ? stop : from;
}

/* Returns the position of the next collection that no setting moves, or of the end. */
static double next_stop(struct run *run)
{
	const struct demand *demand = run->demand;
	while (run->next_fixed + 1 < demand->points->len &&
	       !(demand_point(demand, run->next_fixed)->flags & run->fixed))
		run->next_fixed++;
	return demand_point(demand, run->next_fixed)->at;
}

static void note_use(struct run *run)
{
	run->used = MAX(run->used, run->heap - MAX(room_at(run, run->next_fill, run->at), 0));
}

static void collect(struct run *run)
{
	note_use(run);
	run->left = live_now(run);
	run->gross_then = gross_now(run);
	run->ns += run->left.ns + NS_FOR_HEAP_BYTE * run->used;
	run->collections++;
}

/* Grows the heap as GC_collect_or_expand() does. Returns false if the heap is at its maximum. */
static bool grow(struct run *run, double request)
{
	const struct demand *demand = run->demand;
	const double share = floor(run->heap / HEAP_BLOCK / run->left.divisor) * HEAP_BLOCK,
	             needed = MAX(request, demand->least_step),
	             wanted = MAX(MIN(share + request, demand->largest_step), needed),
	             step = run->heap + wanted <= run->maximum ? wanted : needed;
	run->is_at_maximum |= run->heap + wanted > run->maximum;
	if (run->heap + step > run->maximum)
		return false;
	run->heap += step;
	return true;
}

/* GC_should_collect(), in the circumstances of a recorded shortage nearby. */
static bool is_due(const struct run *run, const struct shortage *like)
{
	const double net = run->at - run->left.at,
	             threshold = live_point_scan_size(&run->left) / run->left.divisor;
	return !like->is_disabled && net >= 1 &&
	       counted_bytes(net, gross_now(run) - run->gross_then) + 1 >=
	               MIN(threshold * run->luck->threshold, like->early_after);
}

/*
 * If survivors lie in every block, the first collection frees no whole block. A request for a new
 * size of object then grows the heap, however large that is.
 */
static void collect_for_request(struct run *run)
{
	const struct demand *demand = run->demand;
	collect(run);
	if (!run->natural++ && demand->crowded > demand->natural / 2 && run->luck->jolt_reach > 0 &&
	    run->luck->jolt_grows &&
	    run->heap >= demand_first_heap(demand, demand->settings.initial_heap) * 2 &&
	    run->settings.initial_heap != demand->settings.initial_heap)
		grow(run, HEAP_BLOCK);
}

/* At its maximum, libgc collects once more before it gives up. */
static void grow_or_collect(struct run *run, double request)
{
	if (grow(run, request))
		return;
	run->runs_out = run->at < run->left.at + HEAP_BLOCK;
	collect(run);
}

static void take_full_heap(struct run *run)
{
	const struct shortage *b = fill_in(run, run->next_fill), *a = run->next_fill ? b - 1 : b;
	if (is_due(run, share_of(run->at, a->at, b->at) < 0.5 ? a : b))
		collect_for_request(run);
	else
		grow_or_collect(run, HEAP_BLOCK);
}

static bool fails(const struct run *run, const struct shortage *jolt)
{
	const double room = room_at(run, run->next_fill, jolt->at);
	/* While half of the heap has never been used, that half is free in one piece. */
	return room < jolt->request || (run->heap <= jolt->heap * run->luck->jolt_reach &&
	                                run->used + jolt->request > run->heap * 0.5);
}

static void take_jolt(struct run *run, const struct shortage *jolt)
{
	advance(run, jolt->at);
	note_use(run);
	if (jolt->is_asked) {
		run->heap += run->heap + jolt->request <= run->maximum ? jolt->request : 0;
		return;
	}
	if (!fails(run, jolt))
		return;
	const bool collects = is_due(run, jolt);
	if (collects)
		collect_for_request(run);
	const bool still_fails = jolt->has_grown ? fails(run, jolt) : !collects;
	if (still_fails &&
	    (run->luck->jolt_grows || room_at(run, run->next_fill, run->at) < jolt->request))
		grow(run, jolt->request);
}

/* Goes on to the next thing that happens to the heap. Returns false at the end of the run. */
static bool take_step(struct run *run)
{
	const GArray *jolts = run->demand->jolts;
	const double stop = next_stop(run), full = next_full(run, stop), heap = run->heap;
	const uint64_t collections = run->collections;
	while (run->next_jolt < jolts->len) {
		const struct shortage *jolt =
		        &g_array_index(jolts, struct shortage, run->next_jolt);
		if (jolt->at > full ||
		    (jolt->at >= stop && run->next_fixed + 1 < run->demand->points->len))
			break;
		run->next_jolt++;
		take_jolt(run, jolt);
		if (run->heap > heap || run->collections > collections)
			return true;
	}
	advance(run, full);
	if (full < stop)
		take_full_heap(run);
	else if (++run->next_fixed < run->demand->points->len)
		collect(run);
	return run->next_fixed < run->demand->points->len;
}

static struct gc_settings completed(struct gc_settings settings, struct gc_settings observed)
{
	return (struct gc_settings){
	        settings.initial_heap ? settings.initial_heap : observed.initial_heap,
	        settings.divisor ? settings.divisor : observed.divisor,
	        settings.maximum_heap ? settings.maximum_heap : observed.maximum_heap};
}

static double or_unlimited(uint64_t maximum)
{
	return maximum ? (double)maximum : INFINITY;
}

static struct prediction run_with(const struct demand *demand, struct gc_settings given,
                                  bool is_as_observed, const struct luck *luck)
{
	const struct gc_settings settings = completed(given, demand->settings);
	/* Only a damaged trace takes more steps than this. */
	const uint64_t most_steps = (uint64_t)STEPS_FOR_POINT * demand->points->len + SPARE_STEPS;
	struct run run = {
	        demand,
	        luck,
	        settings,
	        WIRE_COLLECTOR_ASKED | (is_as_observed ? WIRE_COLLECTOR_FORCED : 0U),
	        MIN(or_unlimited(demand->own_maximum), or_unlimited(settings.maximum_heap)),
	        .heap = demand_first_heap(demand, settings.initial_heap),
	        .next_fixed = 1};
	run.end = isnan(luck->end) ? *demand_point(demand, demand->points->len - 1)
	                           : blend(&demand->least_at_end, &demand->most_at_end, luck->end);
	run.left = live_now(&run);
	run.runs_out = (double)settings.initial_heap > run.maximum;
	for (uint64_t steps = 0; !run.runs_out && steps < most_steps && take_step(&run); steps++)
		continue;
	note_use(&run);
	/* The replay's collections may all have missed the moment at which most was live. */
	const double most_live = (double)demand->most_live;
	for (uint64_t steps = 0; !run.runs_out && steps < most_steps && run.heap < most_live;
	     steps++)
		run.runs_out = !grow(&run, HEAP_BLOCK);
	const struct gc_costs costs = {run.collections, (uint64_t)run.ns,
	                               (uint64_t)MAX(run.heap, most_live),
	                               (uint64_t)MAX(run.used, most_live)};
	const bool is_tight =
	        (given.maximum_heap && given.maximum_heap < demand->observed.peak_heap) ||
	        (demand->own_maximum && run.is_at_maximum);
	return (struct prediction){given, costs,        costs,
	                           costs, run.runs_out, is_tight && !run.runs_out};
}

struct prediction replay_run(const struct demand *demand, struct gc_settings settings,
                             bool is_as_observed)
{
	return run_with(demand, settings, is_as_observed, &usual_luck);
}

static void include(uint64_t *least, uint64_t *most, uint64_t value)
{
	*least = MIN(*least, value);
	*most = MAX(*most, value);
}

void replay_widen(const struct demand *demand, struct prediction *prediction, bool is_as_observed)
{
	struct gc_costs *least = &prediction->least, *most = &prediction->most;
	for (size_t i = 0; i < G_N_ELEMENTS(other_luck) && !prediction->runs_out; i++) {
		const struct prediction other =
		        run_with(demand, prediction->settings, is_as_observed, &other_luck[i]);
		prediction->may_run_out |=
		        demand->own_maximum && (other.runs_out || other.may_run_out);
		if (other.runs_out)
			continue;
		include(&least->collections, &most->collections, other.outcome.collections);
		include(&least->gc_ns, &most->gc_ns, other.outcome.gc_ns);
		include(&least->peak_heap, &most->peak_heap, other.outcome.peak_heap);
		include(&least->used_heap, &most->used_heap, other.outcome.used_heap);
	}
}
