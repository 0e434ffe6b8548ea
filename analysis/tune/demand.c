#include "demand.h"

#include "format/wire.h"
#include "shortages.h"

#include <math.h>

enum {
	MIB = 1 << 20,
	/* libgc's MINHINCR and MAXHINCR in its usual configuration. */
	LEAST_STEP = 16 * HEAP_BLOCK,
	LARGEST_STEP = 2048 * HEAP_BLOCK,
};
/* --heap takes a snapshot before the live data exceed the largest one by this factor. */
static const double snapshot_margin = 1.25;

static uint64_t heap_of(const struct collection *collection)
{
	return collection->heap_size + collection->collector.unmapped_bytes;
}

static double live_in(const struct live_point *point)
{
	return point->scanned + point->atomic;
}

static struct live_point *last_point(const struct demand *demand)
{
	return demand_point(demand, demand->points->len - 1);
}

static void observe(struct demand *demand, const struct collection *collection)
{
	const struct collector *state = &collection->collector;
	const uint64_t heap = heap_of(collection);
	struct gc_costs *observed = &demand->observed;
	observed->peak_heap = MAX(observed->peak_heap, heap);
	observed->used_heap = MAX(observed->used_heap, heap - MIN(state->free_before, heap));
	demand->settings =
	        (struct gc_settings){state->initial_heap, state->divisor, state->maximum_heap};
	demand->own_maximum = state->own_maximum;
	demand->flags |= state->flags;
	demand->is_whole &= state->is_known;
	if (collection->census)
		return;
	/* The collection that GC_init() runs on the empty heap has no cause in the program. */
	const bool is_natural = state->allocated &&
	                        !(state->flags & (WIRE_COLLECTOR_ASKED | WIRE_COLLECTOR_FORCED));
	observed->collections++;
	observed->gc_ns += collection->duration;
	demand->asked += !!(state->flags & WIRE_COLLECTOR_ASKED);
	demand->forced += !!(state->flags & WIRE_COLLECTOR_FORCED);
	demand->natural += is_natural;
	demand->crowded += is_natural && !collection->free_bytes;
}

/* Makes a point for the start, and one for each collection, including gclife's last. */
static void add_collections(struct demand *demand)
{
	double freed = 0;
	g_array_set_size(demand->points, 1);
	FOR_EACH_ITEM (const struct collection, collection, demand->process->collections) {
		const struct collector *state = &collection->collector;
		const double ns = (double)collection->duration;
		freed += (double)state->freed;
		struct live_point *last = last_point(demand);
		const struct live_point point = {
		        MAX((double)state->allocated - freed, last->at),
		        (double)state->scanned_bytes, (double)state->atomic_bytes,
		        (double)state->root_bytes, (double)MAX(state->divisor, 1),
		        MAX(ns - NS_FOR_HEAP_BYTE * (double)heap_of(collection), 0.3 * ns),
		        /* GC_init() collects the empty heap whatever its size. */
		        state->flags | (state->allocated ? 0U : WIRE_COLLECTOR_ASKED)};
		last->divisor = point.divisor;
		if (demand->points->len == 1)
			last->roots = point.roots;
		g_array_append_val(demand->points, point);
	}
}

/* Works out what the program added to the heap as it started. Call it after shortages_find(). */
static void find_own_heap(struct demand *demand, const struct collector *at_end)
{
	double requested = (double)at_end->requested_heap;
	FOR_EACH_ITEM (const struct shortage, jolt, demand->jolts)
		requested -= jolt->is_asked ? jolt->request : 0;
	const double own = requested - MAX((double)at_end->initial_heap, demand->least_step);
	if (own < HEAP_BLOCK)
		return;
	demand->own_heap = (uint64_t)own;
	if (demand->flags & WIRE_COLLECTOR_READS_INITIAL_HEAP && !at_end->initial_heap)
		demand->own_heap_rule = OWN_HEAP_YIELDS;
	else if (!fmod(requested, MIB) && fmod(own, MIB))
		demand->own_heap_rule = OWN_HEAP_TOPS_UP;
}

/* Returns the point with these live bytes, divided into scanned and atomic ones as in `like`. */
static struct live_point with_live(struct live_point point, double live,
                                   const struct live_point *like)
{
	point.scanned = live_in(like) > 0 ? live * like->scanned / live_in(like) : live;
	point.atomic = live - point.scanned;
	point.flags = 0;
	point.ns = 0;
	return point;
}

/*
 * Adds a point for each snapshot that lies between two collections. A snapshot's position is
 * estimated from the number of objects born before it. `rounding` is what libgc uses for each byte
 * that the program asks for.
 */
static void add_snapshots(struct demand *demand, double rounding)
{
	const struct process *process = demand->process;
	g_autoptr(GArray) collections = demand->points;
	demand->points = g_array_new(FALSE, FALSE, sizeof(struct live_point));
	g_array_append_vals(demand->points, collections->data, 1);
	uint64_t first_id = process->first_id;
	for (unsigned i = 1, next = 0; i < collections->len; i++) {
		const struct live_point *to = &g_array_index(collections, struct live_point, i),
		                        *from = to - 1;
		const uint64_t end_id = process_collection(process, i)->next_id;
		for (; process->live_counts && next < process->live_counts->len; next++) {
			const struct live_count *count = process->live_counts->pdata[next];
			if (count->next_id >= end_id)
				break;
			if (count->next_id <= first_id)
				continue;
			struct live_point point = with_live(*from, count->bytes * rounding, to);
			point.at += (to->at - from->at) * (double)(count->next_id - first_id) /
			            (double)(end_id - first_id);
			if (point.at > last_point(demand)->at + HEAP_BLOCK)
				g_array_append_val(demand->points, point);
		}
		g_array_append_vals(demand->points, to, 1);
		first_id = end_id;
	}
}

/*
 * Replaces the point of gclife's last collection, which marks dead objects too, with an estimate of
 * the live data just before the end. `found` is what that collection found alive. It ran after main
 * had returned and its variables were gone, so it gives only a lower bound. The estimate assumes
 * that live data which were rising kept rising at the same rate.
 */
static void estimate_end(struct demand *demand, double found)
{
	struct live_point *end = last_point(demand);
	const struct live_point all = *end, *last = end - 1,
	                        *before = demand->points->len > 2 ? last - 1 : last;
	const double tail = end->at - last->at,
	             rate = last->at > before->at
	                            ? (live_in(last) - live_in(before)) / (last->at - before->at)
	                            : 0;
	const bool has_snapshots =
	        demand->process->start_flags & WIRE_START_HEAP && demand->process->live_counts;
	const double least = MAX(found, live_in(last)),
	             most = MIN(live_in(last) + tail,
	                        has_snapshots ? snapshot_margin * (double)demand->most_live
	                                      : INFINITY),
	             likely = MIN(live_in(last) + CLAMP(rate, 0, 1) * tail, most);
	const struct live_point *like = found > live_in(last) ? &all : last;
	end->roots = last->roots;
	demand->least_at_end = with_live(*end, least, like);
	demand->most_at_end = with_live(*end, MAX(most, least), &all);
	*end = with_live(*end, MAX(likely, least), like);
	demand->is_blind = !has_snapshots && tail > end->at / 2 && found < tail / 2;
}

/* What a collection must get through, in bytes of live objects that take the same time. */
static double marking_work(const struct live_point *point)
{
	enum { FIXED_WORK = 64 * 1024 };
	return point->scanned + point->atomic / 8 + point->roots / 4 + FIXED_WORK;
}

/*
 * Gives a time to each point at which no collection was timed, at the speed of those that were.
 * While few bytes have been marked, the speed stays near one byte for each nanosecond.
 */
static void estimate_times(struct demand *demand)
{
	double ns = MIB, work = MIB;
	FOR_EACH_ITEM (const struct live_point, point, demand->points) {
		ns += point->ns;
		work += point->ns > 0 ? marking_work(point) : 0;
	}
	FOR_EACH_ITEM (struct live_point, point, demand->points)
		if (point->ns <= 0)
			point->ns = marking_work(point) * ns / work;
	demand->least_at_end.ns = marking_work(&demand->least_at_end) * ns / work;
	demand->most_at_end.ns = marking_work(&demand->most_at_end) * ns / work;
}

static void describe_run(struct demand *demand, const struct collection *census)
{
	const bool is_large = demand->flags & WIRE_COLLECTOR_LARGE_CONFIG;
	const double rounding = CLAMP((double)census->collector.allocated / MAX(census->work, 1), 1,
	                              2),
	             found = MAX(census->unfocused_live_bytes, 0) * rounding;
	demand->least_step = is_large ? 4 * LEAST_STEP : LEAST_STEP;
	demand->largest_step = is_large ? 2 * LARGEST_STEP : LARGEST_STEP;
	add_collections(demand);
	shortages_find(demand);
	find_own_heap(demand, &census->collector);
	add_snapshots(demand, rounding);
	double most_live = found;
	for (unsigned i = 0; i + 1 < demand->points->len; i++)
		most_live = MAX(most_live, live_in(demand_point(demand, i)));
	demand->most_live = (uint64_t)MIN(most_live, (double)demand->observed.peak_heap);
	estimate_end(demand, found);
	estimate_times(demand);
}

struct demand demand_new(const struct process *process)
{
	const unsigned count = process->collections->len;
	struct demand demand = {process, g_array_new(FALSE, TRUE, sizeof(struct live_point)),
	                        g_array_new(FALSE, FALSE, sizeof(struct shortage)),
	                        g_array_new(FALSE, FALSE, sizeof(struct shortage)),
	                        .is_whole = count && process_collection(process, count)->census};
	FOR_EACH_ITEM (const struct collection, collection, process->collections)
		observe(&demand, collection);
	if (demand.is_whole)
		describe_run(&demand, process_collection(process, count));
	return demand;
}

void demand_clear(struct demand *demand)
{
	g_clear_pointer(&demand->points, g_array_unref);
	g_clear_pointer(&demand->fills, g_array_unref);
	g_clear_pointer(&demand->jolts, g_array_unref);
}

double demand_first_heap(const struct demand *demand, uint64_t initial_heap)
{
	const double own = (double)demand->own_heap,
	             initial = MAX((double)initial_heap, demand->least_step);
	if (demand->own_heap_rule == OWN_HEAP_YIELDS && initial_heap)
		return initial;
	if (demand->own_heap_rule == OWN_HEAP_TOPS_UP)
		return MAX(initial,
		           own + MAX((double)demand->settings.initial_heap, demand->least_step));
	return initial + own;
}
