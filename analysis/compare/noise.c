#include "noise.h"

#include "format/wire.h"
#include "verdict.h"

enum {
	FLOOR_OBJECTS = 16,
	FLOOR_BYTES = 4096,
	/* A stale pointer may keep a few objects of a site at which many more die. */
	MOST_STALE = 4,
	DEATHS_FOR_EACH_STALE = 25,
	/* Unfinished work, such as open connections, may have this many objects of one site. */
	MOST_UNFINISHED = 64,
	STANDARD_ERRORS = 4,
};

/* With --heap, the runtime measures the live bytes again before they have grown by a quarter. */
static const double most_unmeasured_growth = 1.25;

double noise_floor(enum measure measure)
{
	if (verdict_counts_births(measure))
		return 0;
	return measure_is_bytes(measure) ? FLOOR_BYTES : FLOOR_OBJECTS;
}

static double mean_size(const struct tally *tally)
{
	return MAX(tally->bytes / MAX(tally->born, 1), 1);
}

static bool may_be_stale(const struct tally *before, double objects, double bytes)
{
	const double count = MAX(objects, bytes / mean_size(before));
	return count <= MOST_STALE && count * DEATHS_FOR_EACH_STALE <= before->died;
}

/* Returns the bytes that were live after some collection, and that were gone by the end. */
static double released_bytes(const struct row *row)
{
	double most = 0;
	FOR_EACH (const struct site, site, row->sites)
		most += gauge_most_left(&site->figures->trend.live, site->process);
	return MAX(most - row->tally.alive_bytes, 0);
}

double noise_of_strays(const struct pair *site, enum measure measure)
{
	if (!site->before || !site->after || verdict_counts_births(measure))
		return 0;
	const struct tally *before = &site->before->tally, *after = &site->after->tally;
	const double gain = MAX(measure_of(after, measure) - measure_of(before, measure), 0);
	if (measure == MEASURE_PEAK_BYTES)
		return may_be_stale(before, 0, gain) ? gain : 0;
	const double objects = after->alive - before->alive,
	             bytes = after->alive_bytes - before->alive_bytes;
	if (may_be_stale(before, objects, bytes))
		return gain;
	return objects > 0 && objects <= MOST_UNFINISHED
	               ? gain * MIN(released_bytes(site->before) / MAX(bytes, 1), 1)
	               : 0;
}

static double most_unmeasured(const struct process *process)
{
	const struct peak *peak = &process->peak;
	return process->start_flags & WIRE_START_HEAP
	               ? MIN(peak->at_most, peak->bytes * most_unmeasured_growth)
	               : peak->at_most;
}

/*
 * Returns the most that a process can have had live when it had allocated `work` bytes. That is
 * what the last collection before then left, and all that was allocated since. `passed` counts the
 * collections before that moment, and carries over between calls whose `work` rises.
 */
static double most_live_at(const struct process *process, double work, unsigned *passed)
{
	while (*passed < process->collections->len &&
	       process_collection(process, *passed + 1)->work <= work)
		++*passed;
	const struct collection *last = *passed ? process_collection(process, *passed) : NULL;
	return MIN(last ? last->live_bytes + work - last->work : work, most_unmeasured(process));
}

/* The program's own collections, and the one at its end, come at the same point in every run. */
static bool has_fixed_moment(const struct collection *collection)
{
	return collection->census || collection->collector.flags & WIRE_COLLECTOR_ASKED;
}

/*
 * A collection of the new run is evidence of a higher peak only if it left more than the baseline
 * can have had at the same point of its run. This returns the most that such a collection left.
 */
static double proven_peak(const struct process *before, const struct process *after)
{
	const double scale = before->trend.work / MAX(after->trend.work, 1);
	double proven =
	        after->peak.bytes > most_unmeasured(before) || after->found ? after->peak.bytes : 0;
	unsigned passed = 0;
	FOR_EACH_ITEM (const struct collection, collection, after->collections)
		if (!collection->is_partial &&
		    (has_fixed_moment(collection) ||
		     collection->live_bytes >
		             most_live_at(before, collection->work * scale, &passed)))
			proven = MAX(proven, collection->live_bytes);
	return proven;
}

/* Takes the process of the same program that allocated most nearly as much, or returns null. */
static const struct process *take_partner(GPtrArray *candidates, const struct process *process)
{
	const struct process *partner = NULL;
	FOR_EACH (const struct process, candidate, candidates)
		if (strcmp(candidate->program, process->program) == 0 &&
		    (!partner || fabs(candidate->trend.work - process->trend.work) <
		                         fabs(partner->trend.work - process->trend.work)))
			partner = candidate;
	g_ptr_array_remove_fast(candidates, (void *)partner);
	return partner;
}

double noise_of_timing(const struct model *before, const struct model *after)
{
	g_autoptr(GPtrArray) candidates = g_ptr_array_new();
	g_ptr_array_extend(candidates, before->processes, NULL, NULL);
	const bool is_one_each = before->processes->len == 1 && after->processes->len == 1;
	double noise = 0;
	FOR_EACH (const struct process, process, after->processes) {
		const struct process *partner =
		        is_one_each ? candidates->pdata[0] : take_partner(candidates, process);
		if (partner)
			noise += MAX(process->peak.bytes - MAX(proven_peak(partner, process),
			                                       partner->peak.bytes),
			             0);
	}
	return noise;
}

/* An object that is sampled with the chance 1/w adds w - 1 to the variance of the count. */
static double variance_of(const struct model *model, enum measure measure)
{
	double variance = 0;
	FOR_EACH (const struct process, process, model->processes)
		FOR_EACH (const struct site, site, process->sites) {
			const double size = mean_size(&site->figures->tally);
			if (!site->is_found)
				variance += measure_of(&site->figures->tally, measure) *
				            (measure_is_bytes(measure) ? size : 1) *
				            (process_sample_weight(process, (uint64_t)size) - 1);
		}
	return variance;
}

double noise_of_sampling(const struct model *before, const struct model *after,
                         enum measure measure)
{
	return STANDARD_ERRORS * sqrt(variance_of(before, measure) + variance_of(after, measure));
}
