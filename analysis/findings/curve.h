/* Tells a quantity that keeps growing from one that levels off or comes and goes. */
#ifndef GCLIFE_CURVE_H
#define GCLIFE_CURVE_H

#include "model/trend.h"

/* Bytes that collections left, against the bytes allocated until then. */
struct curve {
	unsigned count;
	double allocated[TREND_SAMPLES], left[TREND_SAMPLES];
};

/* How much it gained for good after the first quarter of the run; 0 unless it keeps growing. */
double curve_growth(const struct curve *curve);
/*
 * For a curve that falls by half near the end: how many points it has up to its top, if it rose
 * until shortly before the fall, or else up to the fall. For any other, all its points.
 */
unsigned curve_points_before_fall(const struct curve *curve);
/* The last point at or before a share of the run, or else the first. */
unsigned curve_point_at(const struct curve *curve, double share);

#endif
