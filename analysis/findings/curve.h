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
/* The last point at or before a share of the run, or else the first. */
unsigned curve_point_at(const struct curve *curve, double share);

#endif
