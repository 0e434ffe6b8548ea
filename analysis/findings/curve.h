/* Tells a quantity that keeps growing from one that levels off or comes and goes. */
#ifndef GCLIFE_CURVE_H
#define GCLIFE_CURVE_H

#include "model/trend.h"

/* There is room for a process's sampled collections, and for as many snapshots. */
enum { CURVE_POINTS = 2 * TREND_SAMPLES };

/* Live bytes at some moments, against the bytes that the process had allocated until then. */
struct curve {
	unsigned count;
	double work[CURVE_POINTS], left[CURVE_POINTS];
};

struct growth {
	double gain;    /* the lasting gain from `first` to the last point, or 0 without growth */
	unsigned first; /* a point */
	bool is_late;   /* the curve was level until `first`, which is well into the run */
};

struct growth curve_growth(const struct curve *curve);
/*
 * Returns how many points to judge. That is all of them, unless the curve falls by half near the
 * end. Then they end at its top if it rose until shortly before the fall, and otherwise at the
 * fall.
 */
unsigned curve_points_before_fall(const struct curve *curve);
/* Returns the last point at or before a share of the run, or else the first point. */
unsigned curve_point_at(const struct curve *curve, double share);
/* Returns the lowest of the points from `first` up to, but not including, `end`. */
unsigned curve_lowest(const struct curve *curve, unsigned first, unsigned end);

#endif
