/* Types that keep growing. */
#include "curve.h"
#include "finder.h"

enum { LEAST_GROWTH = 20 * 1000 };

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
	return finder_phrase(
	        finder, "%s at %s", finder_bytes(finder, curve->left[point]),
	        text_time(finder_moment(finder, collection_of_point(part, point)->time)).text);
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
	finder_add(finder, part->process,
	           finder_phrase(finder, "%s keeps growing: collections left %s, %s and %s.%s",
	                         finder_shortened(finder, part->row->name),
	                         course(finder, part, curve, first),
	                         course(finder, part, curve, middle),
	                         course(finder, part, curve, last), advice),
	           (struct finding){
	                   FINDING_GROWTH, part->row->name, .weight = curve_growth(curve),
	                   .command = can_ask_why ? finder_command(finder, "why", part->row->name)
	                                          : finder_callers_command(finder, part->process),
	                   .evidence = {{"from_bytes", curve->left[first]},
	                                {"from_ns",
	                                 (double)finder_moment(
	                                         finder, collection_of_point(part, first)->time)},
	                                {"to_bytes", curve->left[last]},
	                                {"to_ns",
	                                 (double)finder_moment(
	                                         finder, collection_of_point(part, last)->time)}}});
}

/*
 * What main() held is dead at the census, though it grew for as long as the program worked. That is
 * still a leak, unless building it was most of the work.
 */
static void judge_type(struct finder *finder, const struct part *part, G_GNUC_UNUSED void *data)
{
	struct curve curve = curve_of(part);
	double pinned = 0; /* which has a finding of its own */
	for (struct site **site = part->sites; site < part->end; site++)
		pinned += (*site)->pinned_bytes;
	if (curve.count < 2 || (pinned > 0 && pinned > 0.9 * curve.left[curve.count - 1]))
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

void find_growth(struct finder *finder)
{
	finder_for_each_part(finder, BY_TYPE, judge_type, NULL);
}
