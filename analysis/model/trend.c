#include "trend.h"

#include "model.h"

#include <math.h>

static double left_by(const struct site_trend *trend, unsigned collection)
{
	return trend->epoch == collection ? trend->left : trend->bytes;
}

double trend_left(const struct site *site)
{
	return left_by(&site->trend, site->process->collections->len);
}

double trend_at_peak(const struct site *site)
{
	const unsigned peak = site->process->trend.peak;
	return site->trend.epoch > peak ? site->trend.at_peak : left_by(&site->trend, peak);
}

double trend_most_left(const struct site *site)
{
	const struct site_trend *trend = &site->trend;
	const bool sat_through_one = trend->epoch < site->process->trend.settled;
	return MAX(MAX(trend->most_left, trend->left), sat_through_one ? trend->bytes : 0);
}

static struct site_trend *up_to_date(struct site *site)
{
	struct site_trend *trend = &site->trend;
	const unsigned now = site->process->collections->len;
	if (trend->epoch == now)
		return trend;
	trend->at_peak = trend_at_peak(site);
	trend->most_left = trend_most_left(site);
	trend->left = trend->bytes;
	trend->epoch = now;
	return trend;
}

void trend_born(struct site *site, uint64_t size, double count)
{
	struct site_trend *trend = up_to_date(site);
	const double bytes = count * (double)size;
	trend->bytes += bytes;
	site->process->trend.allocated += bytes;
	if (size < LARGE_BLOCK)
		return;
	trend->large_blocks += count;
	trend->large_bytes += bytes;
	trend->largest = MAX(trend->largest, size);
}

void trend_changed(struct site *site, double bytes)
{
	up_to_date(site)->bytes += bytes;
}

void trend_died(struct site *site, double bytes)
{
	struct site_trend *trend = up_to_date(site);
	trend->bytes -= bytes;
	trend->left -= bytes;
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
	    (!trend->peak ||
	     collection->live_bytes > process_collection(process, trend->peak)->live_bytes))
		trend->peak = latest;
	make_room(process, collection->allocated);
	if (!is_last && !opens_a_slot(process, trend->samples, latest))
		return;
	trend->samples = MIN(trend->samples + 1, TREND_SAMPLES);
	trend->sampled[trend->samples - 1] = latest;
	FOR_EACH (struct site, site, process->sites)
		site->trend.samples[trend->samples - 1] = trend_left(site);
}
