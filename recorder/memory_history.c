#include "memory_history.h"

#include <math.h>

enum { MOST_SAMPLES = 96 };

/* A sample without parts is missed least, and then the one that leaves the smallest gap. */
static double cost_of_dropping(const struct memory_sample *all, unsigned count, unsigned index)
{
	const double end = (double)all[count - 1].time, run = MAX(end - (double)all[0].time, 1),
	             gap = ((double)all[index + 1].time - (double)all[index - 1].time) / run,
	             age = (end - (double)all[index].time) / run;
	return gap / (1 + 2 * age) + !(all[index].flags & MEMORY_UNDIVIDED);
}

void memory_history_add(GArray *samples, const struct memory_sample *sample)
{
	if (g_array_append_vals(samples, sample, 1)->len <= MOST_SAMPLES)
		return;
	struct memory_sample *all = (void *)samples->data;
	unsigned highest = 0, dropped = 1;
	double least = INFINITY;
	for (unsigned i = 0; i < samples->len; i++)
		highest = all[i].peak > all[highest].peak ? i : highest;
	for (unsigned i = 1; i + 1 < samples->len; i++) {
		const double cost =
		        i == highest ? INFINITY : cost_of_dropping(all, samples->len, i);
		dropped = cost < least ? i : dropped;
		least = MIN(least, cost);
	}
	all[dropped + 1].peak = MAX(all[dropped + 1].peak, all[dropped].peak);
	g_array_remove_index(samples, dropped);
}
