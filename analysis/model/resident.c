#include "resident.h"

enum { MOST_SAMPLES = 2048 };

static void resident_free(struct resident *resident)
{
	g_array_unref(resident->samples);
	g_free(resident);
}

static struct memory_sample *sample_at(const struct resident *resident, unsigned index)
{
	return &g_array_index(resident->samples, struct memory_sample, index);
}

static uint64_t excess(uint64_t amount, uint64_t base)
{
	return amount - MIN(amount, base);
}

/*
 * Raises a sample to the peak. A part gets a share of the missing bytes for what it had gained
 * before that sample and for what it lost after it. Small changes explain nothing, so the bytes
 * that exceed twice the changes go to MEMORY_OTHER.
 */
static struct resident_peak raised(struct memory_sample base, const struct memory_sample *before,
                                   const struct memory_sample *after, uint64_t peak)
{
	const uint64_t missing = excess(peak, memory_sample_total(&base));
	double changes[MEMORY_PARTS] = {0}, sum = 0;
	for (enum memory_part part = 0; part < MEMORY_PARTS; part++) {
		if (part == MEMORY_GCLIFE || part == MEMORY_FILES)
			continue;
		changes[part] =
		        (double)MAX(before ? excess(base.bytes[part], before->bytes[part]) : 0,
		                    after ? excess(base.bytes[part], after->bytes[part]) : 0);
		sum += changes[part];
	}
	for (enum memory_part part = 0; sum > 0 && part < MEMORY_OTHER; part++)
		base.bytes[part] += (uint64_t)(changes[part] * MIN((double)missing / sum, 2));
	base.bytes[MEMORY_OTHER] += excess(peak, memory_sample_total(&base));
	base.peak = memory_sample_total(&base);
	return (struct resident_peak){base, missing};
}

/* Returns the highest moment since the previous sample, starting from the nearer of the two. */
static struct resident_peak peak_up_to(const struct resident *resident,
                                       const struct memory_sample *sample)
{
	const struct memory_sample *last = resident->recent[0].time ? &resident->recent[0] : NULL,
	                           *before = resident->recent[1].time ? &resident->recent[1] : NULL;
	const bool has_parts = !(sample->flags & MEMORY_UNDIVIDED);
	if (last && (!has_parts || memory_sample_total(last) > memory_sample_total(sample)))
		return raised(*last, before, has_parts ? sample : NULL, sample->peak);
	return raised(*sample, last, NULL, sample->peak);
}

/* The first sample is always kept, so that the others can be compared with the start. */
static void keep(struct resident *resident, const struct memory_sample *sample)
{
	const unsigned count = resident->samples->len;
	struct memory_sample *last = count > 1 ? sample_at(resident, count - 1) : NULL;
	if (!last || !resident->spacing ||
	    last->time / resident->spacing != sample->time / resident->spacing) {
		g_array_append_vals(resident->samples, sample, 1);
		return;
	}
	const uint64_t peak = MAX(last->peak, sample->peak);
	if (memory_sample_total(sample) >= memory_sample_total(last))
		*last = *sample;
	last->peak = peak;
}

static void thin_out(struct resident *resident)
{
	g_autoptr(GArray) all = g_array_copy(resident->samples);
	const uint64_t length =
	        sample_at(resident, all->len - 1)->time - sample_at(resident, 0)->time;
	resident->spacing = MAX(2 * resident->spacing, length / (MOST_SAMPLES / 2) + 1);
	g_array_set_size(resident->samples, 0);
	FOR_EACH_ITEM (const struct memory_sample, sample, all)
		keep(resident, sample);
}

static void note_peak(struct resident *resident, const struct memory_sample *sample)
{
	const struct resident_peak peak = peak_up_to(resident, sample);
	if (peak.sample.peak > resident->peak.sample.peak ||
	    (peak.sample.peak == resident->peak.sample.peak &&
	     peak.estimated_bytes < resident->peak.estimated_bytes))
		resident->peak = peak;
	resident->own_peak =
	        MAX(resident->own_peak, peak.sample.peak - peak.sample.bytes[MEMORY_GCLIFE]);
	resident->earlier_peak = MAX(resident->earlier_peak, sample->earlier_peak);
}

void resident_add(struct process *process, const struct memory_sample *sample)
{
	if (!process->resident) {
		process->resident = g_new0(struct resident, 1);
		process->resident->samples = g_array_new(FALSE, FALSE, sizeof *sample);
		process->free_resident = resident_free;
	}
	struct resident *resident = process->resident;
	struct memory_sample latest = *sample;
	latest.time = MAX(latest.time, resident->latest.time + 1);
	latest.peak = MAX(latest.peak, memory_sample_total(&latest));
	note_peak(resident, &latest);
	resident->latest = latest;
	if (!(latest.flags & MEMORY_UNDIVIDED)) {
		resident->recent[1] = resident->recent[0];
		resident->recent[0] = latest;
	} else if (resident->recent[0].time) {
		return;
	}
	keep(resident, &latest);
	if (resident->samples->len > MOST_SAMPLES)
		thin_out(resident);
}

const struct memory_sample *resident_at(const struct resident *resident, uint64_t time)
{
	unsigned low = 0;
	for (unsigned high = resident->samples->len; low < high;) {
		const unsigned middle = (low + high) / 2;
		if (sample_at(resident, middle)->time > time)
			high = middle;
		else
			low = middle + 1;
	}
	return low ? sample_at(resident, low - 1) : NULL;
}
