#include "timeline.h"

#include <glib.h>

static uint64_t bin_of(const struct timeline *timeline, uint64_t time)
{
	return time > timeline->start ? (time - timeline->start) >> timeline->shift : 0;
}

static void widen(struct timeline *timeline)
{
	for (unsigned i = 0; i < timeline->used; i++)
		timeline->peaks[i / 2] = i % 2 ? MAX(timeline->peaks[i / 2], timeline->peaks[i])
		                               : timeline->peaks[i];
	timeline->used = (timeline->used + 1) / 2;
	timeline->shift++;
}

void timeline_change(struct timeline *timeline, uint64_t time, double change)
{
	if (!timeline->used)
		timeline->start = time;
	while (bin_of(timeline, time) >= TIMELINE_BINS)
		widen(timeline);
	while (timeline->used <= bin_of(timeline, time))
		timeline->peaks[timeline->used++] = timeline->value;
	timeline->value += change;
	double *peak = &timeline->peaks[timeline->used - 1];
	*peak = MAX(*peak, timeline->value);
}

double timeline_peak(const struct timeline *timeline, uint64_t from, uint64_t to)
{
	if (to <= timeline->start)
		return 0;
	if (bin_of(timeline, from) >= timeline->used)
		return timeline->value;
	double peak = 0;
	for (uint64_t i = bin_of(timeline, from);
	     i <= bin_of(timeline, to - 1) && i < timeline->used; i++)
		peak = MAX(peak, timeline->peaks[i]);
	return peak;
}
