/* Tells a quantity that keeps growing from one that levels off or comes and goes. */
#ifndef GCLIFE_CURVE_H
#define GCLIFE_CURVE_H

#include "model/trend.h"

/* Live bytes after each sampled collection, against the bytes allocated until then. */
struct curve {
	unsigned count;
	double allocated[TREND_SAMPLES], left[TREND_SAMPLES];
};

/*
 * Returns the lasting gain after the first quarter of the run, or 0 unless the curve keeps growing.
 */
double curve_growth(const struct curve *curve);
/*
 * Returns how many points to judge. That is all of them, unless the curve falls by half near the
 * end. Then they end at its top if it rose until shortly before the fall, and otherwise at the
 * fall.
 */
unsigned curve_points_before_fall(const struct curve *curve);
/* Returns the last point at or before a share of the run, or else the first point. */
unsigned curve_point_at(const struct curve *curve, double share);

#endif
