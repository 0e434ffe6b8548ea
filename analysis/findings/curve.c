/*
 * Growth is judged on the curve's floor, which at each point is the lowest value from there to the
 * end. The first quarter of the run is ignored as the warm-up.
 */
#include "curve.h"

#include <glib.h>

enum { LEAST_RISES = 3, GAIN_OVER_NOISE = 4 };
static const double warm_up = 0.25;
static const double largest_jump = 0.7; /* of the gain, from one collection to the next */

/* The floor must rise in each of these stretches, at this share of its mean pace or more. */
static const struct stretch {
	double from, to, pace;
} stretches[] = {{0.25, 0.6, 0.2}, {0.5, 0.75, 0.5}, {0.75, 1, 0.5}, {0.875, 1, 0.33}};

unsigned curve_point_at(const struct curve *curve, double share)
{
	unsigned point = 0;
	while (point + 1 < curve->count &&
	       curve->allocated[point + 1] <= share * curve->allocated[curve->count - 1])
		point++;
	return point;
}

static double value_at(const struct curve *curve, double share)
{
	const unsigned i = curve_point_at(curve, share);
	const double beyond = share * curve->allocated[curve->count - 1] - curve->allocated[i];
	if (i + 1 == curve->count || beyond <= 0)
		return curve->left[i];
	return curve->left[i] + (curve->left[i + 1] - curve->left[i]) * beyond /
	                                (curve->allocated[i + 1] - curve->allocated[i]);
}

static bool keeps_pace(const struct curve *floor, double gain)
{
	for (const struct stretch *at = stretches; at < stretches + G_N_ELEMENTS(stretches); at++)
		if ((value_at(floor, at->to) - value_at(floor, at->from)) / (at->to - at->from) <
		    at->pace * gain / (1 - warm_up))
			return false;
	return true;
}

double curve_growth(const struct curve *curve)
{
	if (curve->count <= LEAST_RISES)
		return 0;
	struct curve floor = *curve;
	for (unsigned i = floor.count - 1; i-- > 0;)
		floor.left[i] = MIN(floor.left[i], floor.left[i + 1]);
	const unsigned first = curve_point_at(curve, warm_up);
	unsigned rises = 0;
	double noise = 0, jump = 0;
	for (unsigned i = first + 1; i < floor.count; i++) {
		rises += floor.left[i] > floor.left[i - 1];
		jump = MAX(jump, floor.left[i] - floor.left[i - 1]);
		noise += (curve->left[i] - floor.left[i]) / (floor.count - 1 - first);
	}
	const double gain = value_at(&floor, 1) - value_at(&floor, warm_up);
	return rises >= LEAST_RISES && jump <= largest_jump * gain &&
	                       gain > GAIN_OVER_NOISE * noise && keeps_pace(&floor, gain)
	               ? gain
	               : 0;
}

unsigned curve_points_before_fall(const struct curve *curve)
{
	static const double earliest_fall = 0.75, earliest_top = 0.72;
	unsigned top = 0, end = curve->count - 1;
	for (unsigned i = 0; i < curve->count; i++)
		top = curve->left[i] > curve->left[top] ? i : top;
	while (curve->left[end] < curve->left[top] / 2 && end > top)
		end--;
	if (end + 1 == curve->count ||
	    (end + 2 < curve->count &&
	     curve->allocated[end] < earliest_fall * curve->allocated[curve->count - 1]))
		return curve->count;
	return (curve->allocated[top] >= earliest_top * curve->allocated[end] ? top : end) + 1;
}
