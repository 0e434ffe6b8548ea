#include "trend.h"

#include "pace.h"
#include "population.h"

#include <math.h>

struct birth_span birth_span_join(struct birth_span a, struct birth_span b)
{
	if (a.last_work <= 0 || b.last_work <= 0)
		return a.last_work > 0 ? a : b;
	return (struct birth_span){MIN(a.first_work, b.first_work), MAX(a.last_work, b.last_work),
	                           MAX(a.longest_gap, b.longest_gap),
	                           MAX(a.last_time, b.last_time)};
}

double trend_left(const struct site *site)
{
	return gauge_left(&site->trend.live, site->process);
}

double trend_sample(const struct site *site, unsigned index)
{
	return site->trend.samples ? site->trend.samples[index] : 0;
}

static void set_sample(struct site *site, unsigned index, double bytes)
{
	if (!site->trend.samples && bytes > 0) {
		site->trend.samples = g_new0(double, TREND_SAMPLES);
		site->process->model->tracking_bytes += TREND_SAMPLES * sizeof(double);
	}
	if (site->trend.samples)
		site->trend.samples[index] = bytes;
}

static void count_work(const struct births *births)
{
	struct process *process = births->site->process;
	struct trend *trend = &process->trend;
	struct birth_span *span = &births->site->trend.span;
	if (!trend->next_id)
		trend->first_id = births->first_id;
	trend->next_id = MAX(trend->next_id, births->first_id + births->count);
	if (span->last_work > 0)
		span->longest_gap = MAX(span->longest_gap, trend->work - span->last_work);
	else
		span->first_work = trend->work;
	trend->work += (double)births->count * (double)births->size *
	               process_sample_weight(process, births->size);
	span->last_work = trend->work;
	span->last_time = MAX(span->last_time, births->time);
}

void trend_born(const struct births *births, double count)
{
	struct site_trend *trend = &births->site->trend;
	const uint64_t size = births->size;
	const double bytes = count * (double)size;
	count_work(births);
	pace_add(births, count);
	births->site->process->trend.allocated += bytes;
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
	       floor(process_collection(process, collection)->work / trend->slot_width) >
	               floor(process_collection(process, trend->sampled[samples - 1])->work /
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
			set_sample(site, kept, trend_sample(site, i));
		trend->sampled[kept++] = trend->sampled[i];
	}
	trend->samples = kept;
}

static void make_room(struct process *process, double work)
{
	struct trend *trend = &process->trend;
	if (work < trend->slot_width * TREND_SLOTS)
		return;
	trend->slot_width = exp2(floor(log2(MAX(work / TREND_SLOTS, 1))) + 1);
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
	make_room(process, collection->work);
	if (!is_last && !opens_a_slot(process, trend->samples, latest))
		return;
	trend->samples = MIN(trend->samples + 1, TREND_SAMPLES);
	trend->sampled[trend->samples - 1] = latest;
	FOR_EACH (struct site, site, process->sites)
		set_sample(site, trend->samples - 1, trend_left(site));
}
