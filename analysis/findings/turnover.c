#include "turnover.h"

#include "model/found.h"
#include "model/summaries.h"

enum { GRANULE = 16 };

/* libgc adds a byte to an object, and rounds it up. */
static double gain_in_slots(const struct grower *grower)
{
	const double size = MAX(grower->size, 1);
	return grower->growth.gain * ceil((size + 1) / GRANULE) * GRANULE / size;
}

/* Returns false unless the point is a collection that says how many bytes were in use after it. */
static bool untraced_at(const struct course *course, unsigned point, double *bytes)
{
	const struct moment *moment = &course->moments[point];
	if (moment->site_bytes)
		return false;
	const struct collection *collection =
	        process_collection(course->process, course->process->trend.sampled[moment->sample]);
	const struct collector *collector = &collection->collector;
	*bytes = (double)(collector->scanned_bytes + collector->atomic_bytes) - moment->live_bytes;
	/* After gclife's last collection, libgc's figure can be far above the live bytes. */
	return collector->is_known && !collection->census;
}

/* Returns the older bytes of all types that went during the growth, or INFINITY if that is unknown.
 */
static double older_bytes_gone(const struct course *course, const struct grower *grower)
{
	unsigned first = grower->growth.first, last = grower->curve.count - 1;
	double before = 0, after = 0;
	while (first < last && !untraced_at(course, first, &before))
		first++;
	while (last > first && !untraced_at(course, last, &after))
		last--;
	return first < last ? before - after : INFINITY;
}

/*
 * The snapshots at both ends of a `gclife attach` count the older objects by type. Returns false if
 * they do not know the grower's type. `share` is how many of its new bytes replace older ones.
 */
static bool share_replaced(const struct grower *grower, double *share)
{
	const struct found *found = grower->part.process->found;
	double before = 0, gone = 0, new = 0;
	if (!found || found->countings < 2)
		return false;
	for (struct site **site = grower->part.sites; site < grower->part.end; site++) {
		if (!(*site)->is_found) {
			new += trend_left(*site);
			continue;
		}
		before += found_first_bytes(*site);
		gone += found_first_bytes(*site) - (*site)->figures->tally.alive_bytes;
	}
	*share = gone / MAX(new, 1);
	return before > 0;
}

/*
 * Where the types of the older objects are unknown, the growers that are no turnover must together
 * fit into what the whole heap has gained.
 */
void turnover_remove(const struct course *course, GPtrArray *growers)
{
	if (!process_lacks_earlier_births(course->process))
		return;
	double unjudged = 0, rounding = 0, replaced = 0;
	FOR_EACH (const struct grower, grower, growers) {
		unjudged += gain_in_slots(grower);
		rounding += gain_in_slots(grower) - grower->growth.gain;
	}
	for (unsigned i = 0; i < growers->len;) {
		struct grower *grower = growers->pdata[i];
		const double gain = gain_in_slots(grower),
		             gone = older_bytes_gone(course, grower) + rounding - replaced;
		double share;
		const bool knows_type = share_replaced(grower, &share);
		const bool is_turnover = knows_type ? share > 0.75
		                                    : isfinite(gone) && gone > gain / 2 &&
		                                              unjudged - gone < gain / 2;
		grower->may_replace = knows_type ? share > 0.25 : gone > gain / 2;
		unjudged -= gain;
		replaced += is_turnover ? gain : 0;
		if (is_turnover)
			g_ptr_array_remove_index(growers, i);
		else
			i++;
	}
}
