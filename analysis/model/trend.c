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
	return gauge_left(&site->figures->trend.live, site->process);
}

bool trend_samples(const struct site *site, double bytes[TREND_SAMPLES])
{
	const struct sample_changes *changes = site->figures->trend.samples;
	if (!changes)
		return false;
	const struct trend *trend = &site->process->trend;
	for (unsigned i = 0, passed = 0; i < trend->samples; i++) {
		while (passed < changes->count && changes->all[passed].serial <= trend->serials[i])
			passed++;
		bytes[i] = passed ? changes->all[passed - 1].bytes : 0;
	}
	return true;
}

/* Forgets the changes that only samples which have been thinned out could show. */
static void forget_changes(const struct site *site, struct sample_changes *changes)
{
	const struct trend *trend = &site->process->trend;
	double bytes[TREND_SAMPLES];
	trend_samples(site, bytes);
	for (changes->count = 0; changes->count < trend->samples; changes->count++)
		changes->all[changes->count] = (struct sample_change){
		        trend->serials[changes->count], bytes[changes->count]};
}

static void add_sample(struct site *site, unsigned serial, double bytes)
{
	struct sample_changes *changes = site->figures->trend.samples;
	if (changes ? !islessgreater(changes->all[changes->count - 1].bytes, bytes) : bytes <= 0)
		return;
	if (changes && changes->count == 2 * TREND_SAMPLES)
		forget_changes(site, changes);
	const unsigned count = changes ? changes->count : 0;
	changes = g_realloc(changes, sizeof *changes + (count + 1) * sizeof *changes->all);
	changes->all[count] = (struct sample_change){serial, bytes};
	changes->count = count + 1;
	site_figures(site)->trend.samples = changes;
}

void trend_note_change(struct site *site)
{
	struct trend *trend = &site->process->trend;
	if (!trend->changed)
		trend->changed = g_ptr_array_new();
	g_ptr_array_add(trend->changed, site);
	site->has_changed = true;
}

/* A site that has changed since the collection will also differ after the next one. */
static void take_sample(struct process *process)
{
	struct trend *trend = &process->trend;
	const unsigned serial = trend->serials[trend->samples - 1] = trend->samples_ever++;
	unsigned kept = 0;
	if (!trend->changed)
		return;
	FOR_EACH (struct site, site, trend->changed) {
		const double left = trend_left(site);
		add_sample(site, serial, left);
		site->has_changed = islessgreater(left, site->figures->trend.live.bytes);
		if (site->has_changed)
			trend->changed->pdata[kept++] = site;
	}
	g_ptr_array_set_size(trend->changed, (int)kept);
}

static void count_work(const struct births *births)
{
	struct process *process = births->site->process;
	struct trend *trend = &process->trend;
	struct birth_span *span = &site_figures(births->site)->trend.span;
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
	const uint64_t size = births->size;
	const double bytes = count * (double)size;
	count_work(births);
	pace_add(births, count);
	births->site->process->trend.allocated += bytes;
	if (size < LARGE_BLOCK)
		return;
	struct site_rarities *rarities = site_rarities(births->site);
	rarities->large_blocks += count;
	rarities->large_bytes += bytes;
	rarities->largest = MAX(rarities->largest, size);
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
		trend->serials[kept] = trend->serials[i];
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
	take_sample(process);
}
