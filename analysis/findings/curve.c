/*
 * Growth is judged on the curve's floor, which at each point is the lowest value from there to the
 * end. The floor must rise steadily over a window that reaches to the end. The widest window leaves
 * out only the first quarter of the run, as the warm-up.
 *
 * The tail of any curve that levels off looks straight if it is short enough. So a narrower window
 * counts only if the growth began there, or if the window is long and the floor hardly slows in it.
 */
#include "curve.h"

#include <glib.h>

enum { LEAST_RISES = 3, GAIN_OVER_NOISE = 4, GAIN_OVER_EARLIER_FALL = 3, SPEED_UP_AT_ONSET = 3 };
static const double warm_up = 0.25, latest_onset = 0.9, latest_straight_tail = 0.7;
static const double largest_jump = 0.7; /* of the gain, from one point to the next */
static const double least_part =
        0.125; /* of all the gain after the warm-up, in a narrower window */

/* The floor must rise in this part of the window, at this share of its mean pace or more. */
struct stretch {
	double from, to, pace;
};

/* Each list ends with zeros. */
static const struct stretch steady[] = {
        {0, 0.47, 0.2}, {0.33, 0.67, 0.5}, {0.67, 1, 0.5}, {0.83, 1, 0.33}, {0, 0, 0}};
static const struct stretch straight[] = {
        {0, 0.33, 0.5}, {0.33, 0.67, 0.7}, {0.67, 1, 0.85}, {0.83, 1, 0.6}, {0, 0, 0}};

static double share_of(const struct curve *curve, unsigned point)
{
	return curve->work[point] / MAX(curve->work[curve->count - 1], 1);
}

unsigned curve_point_at(const struct curve *curve, double share)
{
	unsigned point = 0;
	while (point + 1 < curve->count && share_of(curve, point + 1) <= share)
		point++;
	return point;
}

unsigned curve_lowest(const struct curve *curve, unsigned first, unsigned end)
{
	unsigned lowest = first;
	for (unsigned point = first; point < end; point++)
		lowest = curve->left[point] < curve->left[lowest] ? point : lowest;
	return lowest;
}

static double value_at(const struct curve *curve, double share)
{
	const unsigned i = curve_point_at(curve, share);
	const double beyond = share - share_of(curve, i);
	if (i + 1 == curve->count || beyond <= 0)
		return curve->left[i];
	return curve->left[i] + (curve->left[i + 1] - curve->left[i]) * beyond /
	                                (share_of(curve, i + 1) - share_of(curve, i));
}

static double pace_between(const struct curve *floor, double from, double to)
{
	return (value_at(floor, to) - value_at(floor, from)) / (to - from);
}

/* Where points are far apart, one step may be most of the gain without being a jump. */
static bool rises_in_steps(const struct curve *floor, unsigned first)
{
	const double gain = floor->left[floor->count - 1] - floor->left[first],
	             window = 1 - share_of(floor, first);
	unsigned rises = 0;
	for (unsigned i = first + 1; i < floor->count; i++) {
		const double step = floor->left[i] - floor->left[i - 1],
		             width = (share_of(floor, i) - share_of(floor, i - 1)) / window;
		if (step > gain * MAX(largest_jump, 1.2 * width))
			return false;
		rises += step > 0;
	}
	return rises >= LEAST_RISES;
}

static bool rises_from(const struct curve *floor, double start, const struct stretch *stretches)
{
	const double window = 1 - start, mean = pace_between(floor, start, 1);
	for (const struct stretch *at = stretches; at->to > 0; at++)
		if (pace_between(floor, start + at->from * window, start + at->to * window) <
		    at->pace * mean)
			return false;
	return rises_in_steps(floor, curve_point_at(floor, start));
}

static bool begins_at(const struct curve *floor, double start)
{
	return pace_between(floor, MAX(warm_up / 2, start - MAX(1 - start, 0.2)), start) *
	               SPEED_UP_AT_ONSET <
	       pace_between(floor, start, 1);
}

/* Returns the start of the widest window in which the floor rises, or a negative number. */
static double find_window(const struct curve *floor)
{
	const double widest = MIN(warm_up, share_of(floor, floor->count - 1 - LEAST_RISES));
	if (rises_from(floor, widest, steady))
		return widest;
	const double top = floor->left[floor->count - 1];
	for (unsigned i = 0; i + LEAST_RISES < floor->count; i++) {
		const double start = share_of(floor, i);
		if (start <= warm_up)
			continue;
		if (top - floor->left[i] < least_part * (top - value_at(floor, warm_up)))
			break;
		if ((start <= latest_onset && begins_at(floor, start) &&
		     rises_from(floor, start, steady)) ||
		    (start <= latest_straight_tail && rises_from(floor, start, straight)))
			return start;
	}
	return -1;
}

/*
 * The floor of a curve that comes and goes rises in its last phase too. This tells such a curve by
 * how far it lies above its floor: on average, at more than a few points, and at its highest before
 * a late rise.
 */
static bool comes_and_goes(const struct curve *curve, const struct curve *floor,
                           const struct growth *growth)
{
	const unsigned first = MIN(curve_point_at(curve, warm_up) + 1, growth->first + 1);
	double sum = 0, highest_before = 0;
	unsigned far_above = 0;
	for (unsigned i = first; i < curve->count; i++) {
		const double excess = curve->left[i] - floor->left[i];
		sum += excess;
		far_above += excess > growth->gain / 2;
		highest_before = MAX(highest_before, i <= growth->first ? excess : 0);
	}
	return GAIN_OVER_NOISE * sum / (curve->count - first) >= growth->gain ||
	       far_above > 1 + (curve->count - first) / 10 ||
	       (growth->is_late && GAIN_OVER_EARLIER_FALL * highest_before >= growth->gain);
}

struct growth curve_growth(const struct curve *curve)
{
	if (curve->count <= LEAST_RISES)
		return (struct growth){0};
	struct curve floor = *curve;
	for (unsigned i = floor.count - 1; i-- > 0;)
		floor.left[i] = MIN(floor.left[i], floor.left[i + 1]);
	const double start = find_window(&floor);
	if (start < 0)
		return (struct growth){0};
	const double base = value_at(&floor, start), top = floor.left[floor.count - 1];
	const unsigned widest = curve_point_at(&floor, start);
	struct growth growth = {top - base, widest, false};
	/* The window may begin with a level part, which is not yet growth. */
	while (growth.first + 1 + LEAST_RISES < floor.count &&
	       floor.left[growth.first + 1] - base < growth.gain / 100)
		growth.first++;
	growth.is_late = share_of(&floor, growth.first) > warm_up &&
	                 begins_at(&floor, share_of(&floor, growth.first));
	return comes_and_goes(curve, &floor, &growth) ? (struct growth){0} : growth;
}

unsigned curve_points_before_fall(const struct curve *curve)
{
	static const double earliest_fall = 0.9, earliest_last_point = 0.5, earliest_top = 0.9;
	unsigned top = 0, end = curve->count - 1;
	for (unsigned i = 0; i < curve->count; i++)
		top = curve->left[i] > curve->left[top] ? i : top;
	while (curve->left[end] < curve->left[top] / 2 && end > top)
		end--;
	if (end + 1 == curve->count || share_of(curve, end) < earliest_last_point ||
	    share_of(curve, end + 1) < earliest_fall)
		return curve->count;
	return (curve->work[top] >= earliest_top * curve->work[end] ? top : end) + 1;
}
