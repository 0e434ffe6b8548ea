#include "shortages.h"

#include "format/wire.h"

#include <math.h>

enum {
	/* A program that enlarges its heap before it has allocated this much does so at its start.
	 */
	START_BYTES = 1 << 20,
	/* A shortage is compared with this many on each side. */
	NEIGHBOURS = 4,
};
/* The share of a heap that is lost to rounding, for a run whose heap never filled up. */
static const double usual_unusable = 0.05;

/* The walk through the intervals between collections. */
struct walk {
	struct demand *demand;
	GArray *found;        /* of struct shortage */
	unsigned next_growth; /* in the process's `heap_growths` */
	double heap;          /* its latest known size, or 0 */
	double gross, freed;  /* the totals at the start of the interval */
	double hidden_roots;
};

static struct shortage shortage_at(const struct live_point *from, double at, double gross,
                                   double heap)
{
	const double taken = from->scanned + from->atomic + at - from->at;
	return (struct shortage){at,    gross, heap, MAX(heap - taken, 0), HEAP_BLOCK, INFINITY,
	                         false, false, false};
}

/* GC_collect_or_expand() adds the request to a share of the heap, within the limits of a step. */
static double request_behind(const struct demand *demand, double step, double share)
{
	if (step > demand->largest_step)
		return step;
	return step > demand->least_step && step < demand->largest_step
	               ? MAX(step - share, HEAP_BLOCK)
	               : HEAP_BLOCK;
}

/*
 * Adds the growths between two points. Returns the most bytes that had counted towards a collection
 * when libgc chose to grow instead.
 */
static double add_growths(struct walk *walk, const struct live_point *from, unsigned collections)
{
	const GArray *all = walk->demand->process->heap_growths;
	double most_counted = 0, at = from->at;
	for (; walk->next_growth < all->len; walk->next_growth++) {
		const struct heap_growth *growth =
		        &g_array_index(all, struct heap_growth, walk->next_growth);
		if (growth->collections > collections)
			break;
		const double gross = (double)growth->allocated, before = walk->heap;
		walk->heap = (double)growth->heap_size;
		at = MIN(MAX(gross - walk->freed - (double)growth->freed, at), from[1].at);
		struct shortage shortage = shortage_at(from, at, gross, before);
		shortage.has_grown = true;
		shortage.is_disabled = growth->flags & WIRE_GROWTH_DISABLED;
		shortage.is_asked = growth->flags & WIRE_GROWTH_ASKED;
		if (before <= 0 || walk->heap <= before || (shortage.is_asked && at < START_BYTES))
			continue;
		shortage.request = shortage.is_asked
		                           ? walk->heap - before
		                           : request_behind(walk->demand, walk->heap - before,
		                                            before / from->divisor);
		if (!shortage.is_disabled && !shortage.is_asked)
			most_counted = counted_bytes(at - from->at, gross - walk->gross);
		g_array_append_val(walk->found, shortage);
	}
	return most_counted;
}

/*
 * libgc's count of the roots includes the stacks and the ranges given to GC_add_roots(). Its own
 * decisions show how large that count is: a collection was not yet due when it grew the heap after
 * `grew_after` bytes, and was due when it collected after `collected_after`.
 */
static void add_hidden_roots(struct walk *walk, struct live_point *from, double grew_after,
                             double collected_after)
{
	static const double margin = 1.03;
	const double known = live_point_scan_size(from),
	             least = grew_after * margin * from->divisor - known,
	             most = collected_after / margin * from->divisor - known;
	if (walk->demand->flags & WIRE_COLLECTOR_OWN_RULE)
		return;
	if (most > 0)
		walk->hidden_roots = MIN(walk->hidden_roots, most);
	walk->hidden_roots = MAX(walk->hidden_roots, least);
	from->roots += walk->hidden_roots;
}

static void add_interval(struct walk *walk, unsigned index)
{
	const struct collection *collection = process_collection(walk->demand->process, index + 1);
	struct live_point *from = demand_point(walk->demand, index), *to = from + 1;
	const double grew_after = add_growths(walk, from, index),
	             gross = (double)collection->collector.allocated,
	             counted = counted_bytes(to->at - from->at, gross - walk->gross);
	const bool is_natural = !(to->flags & (WIRE_COLLECTOR_ASKED | WIRE_COLLECTOR_FORCED));
	add_hidden_roots(walk, from, grew_after, is_natural ? counted : INFINITY);
	walk->heap = (double)(collection->heap_size + collection->collector.unmapped_bytes);
	walk->gross = gross;
	walk->freed += (double)collection->collector.freed;
	if (!is_natural)
		return;
	struct shortage shortage = shortage_at(from, to->at, gross, walk->heap);
	if (counted < live_point_scan_size(from) / from->divisor)
		shortage.early_after = counted;
	g_array_append_val(walk->found, shortage);
}

static int by_value(const void *left, const void *right)
{
	const double a = *(const double *)left, b = *(const double *)right;
	return (a > b) - (a < b);
}

/* Whether far more of the heap was free at this shortage than at those around it. */
static bool is_jolt(const GArray *all, unsigned index)
{
	static const double factor = 1.5, slack = 0.05;
	const struct shortage *first = (const void *)all->data, *shortage = first + index;
	if (shortage->is_asked || shortage->request > shortage->heap / 4 ||
	    (index && shortage->at < shortage[-1].at + HEAP_BLOCK))
		return true;
	double shares[2 * NEIGHBOURS + 1];
	size_t count = 0;
	for (unsigned i = index - MIN(index, NEIGHBOURS); i < MIN(index + NEIGHBOURS + 1, all->len);
	     i++)
		shares[count++] = first[i].unusable / MAX(first[i].heap, 1);
	qsort(shares, count, sizeof *shares, by_value);
	return shortage->unusable > shortage->heap * (factor * shares[(count - 1) / 2] + slack);
}

/* The last of the fills carries the state of the heap on to the end of the run. */
static void close_fills(const struct walk *walk)
{
	const struct demand *demand = walk->demand;
	GArray *fills = demand->fills;
	struct shortage end = {.heap = walk->heap, .unusable = usual_unusable * walk->heap};
	if (fills->len)
		end = g_array_index(fills, struct shortage, fills->len - 1);
	end.at = demand_point(demand, demand->points->len - 1)->at;
	end.gross = walk->gross;
	end.early_after = INFINITY;
	g_array_append_val(fills, end);
}

void shortages_find(struct demand *demand)
{
	g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct shortage));
	struct walk walk = {demand, found, .heap = 0};
	for (unsigned i = 0; i + 1 < demand->points->len; i++)
		add_interval(&walk, i);
	for (unsigned i = 0; i < found->len; i++)
		g_array_append_vals(is_jolt(found, i) ? demand->jolts : demand->fills,
		                    &g_array_index(found, struct shortage, i), 1);
	close_fills(&walk);
}
