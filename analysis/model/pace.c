#include "pace.h"

#include "population.h"

/* Most sites make very few objects, and get no bins. */
enum { FIRST_SHIFT = 16, FEWEST_OBJECTS = 8 };

static void widen(struct pace *pace)
{
	for (size_t i = 0; i < PACE_BINS; i++)
		pace->bins[i] = i < PACE_BINS / 2 ? pace->bins[2 * i] + pace->bins[2 * i + 1] : 0;
	pace->shift++;
}

void pace_add(const struct births *births, double count)
{
	struct site *site = births->site;
	struct pace *pace = site->figures->trend.pace;
	if (!pace && site->figures->tally.born + count < FEWEST_OBJECTS)
		return;
	if (!pace) {
		pace = site_figures(site)->trend.pace = g_new(struct pace, 1);
		*pace = (struct pace){.start = births->time, .shift = FIRST_SHIFT};
		site->process->model->tracking_bytes += sizeof *pace;
	}
	const uint64_t age = births->time - MIN(births->time, pace->start);
	while (age >> pace->shift >= PACE_BINS)
		widen(pace);
	pace->bins[age >> pace->shift] += count;
}

double pace_born_before(const struct site *site, uint64_t time)
{
	const struct pace *pace = site->figures->trend.pace;
	double sum = 0;
	for (uint64_t i = 0; pace && i < PACE_BINS && time > pace->start + (i << pace->shift);
	     i++) {
		const uint64_t from = pace->start + (i << pace->shift),
		               to = MIN(from + (UINT64_C(1) << pace->shift),
		                        site->figures->trend.span.last_time);
		if (pace->bins[i] > 0)
			sum += pace->bins[i] *
			       (time >= to ? 1 : (double)(time - from) / (double)(to - from));
	}
	return sum;
}
