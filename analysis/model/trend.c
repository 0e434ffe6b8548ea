#include "trend.h"

#include "model.h"

#include <math.h>

double trend_left(const struct site *site)
{
	return gauge_left(&site->trend.live, site->process);
}

void trend_born(struct site *site, uint64_t size, double count)
{
	struct site_trend *trend = &site->trend;
	const double bytes = count * (double)size;
	site->process->trend.allocated += bytes;
	if (size < LARGE_BLOCK)
		return;
	trend->large_blocks += count;
	trend->large_bytes += bytes;
	trend->largest = MAX(trend->largest, size);
}

static bool opens_a_slot(const struct process *process, unsigned samples, unsigned collection)
{
	const struct trend *trend = &process->trend;
	return !samples ||
	       floor(process_collection(process, collection)->allocated / trend->slot_width) >
	               floor(process_collection(process, trend->sampled[samples - 1])->allocated /
	                     trend->slot_width);
}

static void thin_out(struct process *process)
{
	struct trend *trend = &process->trend;
	unsigned kept = 0;
	for (unsigned i = 0; i < trend->samples; i++) {
		if (!opens_a_slot(process, kept, trend->sampled[i]))
			continue;
		FOR_EACH (struct site, site, process->sites)
			site->trend.samples[kept] = site->trend.samples[i];
		trend->sampled[kept++] = trend->sampled[i];
	}
	trend->samples = kept;
}

static void make_room(struct process *process, double allocated)
{
	struct trend *trend = &process->trend;
	if (allocated < trend->slot_width * TREND_SLOTS)
		return;
	trend->slot_width = exp2(floor(log2(MAX(allocated / TREND_SLOTS, 1))) + 1);
	thin_out(process);
}

void trend_settle(struct process *process, bool is_last)
{
	struct trend *trend = &process->trend;
	const unsigned latest = trend->settled = process->collections->len;
	const struct collection *collection = process_collection(process, latest);
	if (!collection->is_partial &&
	    (!trend->fullest ||
	     collection->unfocused_live_bytes >
	             process_collection(process, trend->fullest)->unfocused_live_bytes))
		trend->fullest = latest;
	make_room(process, collection->allocated);
	if (!is_last && !opens_a_slot(process, trend->samples, latest))
		return;
	trend->samples = MIN(trend->samples + 1, TREND_SAMPLES);
	trend->sampled[trend->samples - 1] = latest;
	FOR_EACH (struct site, site, process->sites)
		site->trend.samples[trend->samples - 1] = trend_left(site);
}
