#include "type_curves.h"

#include "model/found.h"
#include "names/names.h"

enum { AT_PEAK = TREND_SAMPLES };

struct curve {
	const char *name;
	double bytes[TREND_SAMPLES + 1];
	double most;
};

/* As in the counts after collections, objects that are older than a recording are left out. */
static double bytes_at_peak(const struct site *site)
{
	if (!site->is_found)
		return site->figures->tally.peak_bytes;
	return site->process->found->is_alone ? site->figures->tally.alive_bytes : 0;
}

static int largest_first(const void *left, const void *right)
{
	const struct curve *a = *(struct curve *const *)left, *b = *(struct curve *const *)right;
	return a->most > b->most ? -1 : a->most < b->most ? 1 : strcmp(a->name, b->name);
}

static void add_site(struct curve *curve, const struct site *site)
{
	double bytes[TREND_SAMPLES + 1] = {[AT_PEAK] = bytes_at_peak(site)};
	trend_samples(site, bytes);
	for (unsigned i = 0; i <= AT_PEAK; i++)
		if (i < site->process->trend.samples || i == AT_PEAK) {
			curve->bytes[i] += bytes[i];
			curve->most = MAX(curve->most, curve->bytes[i]);
		}
}

static GPtrArray *all_curves(struct symbols *symbols, const struct process *process)
{
	GPtrArray *curves = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
	FOR_EACH (const struct site, site, process->sites) {
		if (!site->figures->trend.samples && bytes_at_peak(site) <= 0)
			continue;
		const char *name = names_type(symbols, site);
		struct curve *curve = g_hash_table_lookup(by_name, name);
		if (!curve) {
			g_ptr_array_add(curves, curve = g_new0(struct curve, 1));
			g_hash_table_insert(by_name, (void *)(curve->name = name), curve);
		}
		add_site(curve, site);
	}
	g_ptr_array_sort(curves, largest_first);
	return curves;
}

static void add_moment(GArray *moments, const GPtrArray *curves, uint64_t time, unsigned index)
{
	struct type_moment moment = {.time = time};
	for (unsigned i = 0; i < curves->len; i++)
		moment.bytes[MIN(i, CURVED_TYPES)] +=
		        ((const struct curve *)curves->pdata[i])->bytes[index];
	g_array_append_val(moments, moment);
}

static int earliest_first(const void *left, const void *right)
{
	const struct type_moment *a = left, *b = right;
	return (a->time > b->time) - (a->time < b->time);
}

struct type_curves type_curves_of(struct symbols *symbols, const struct process *process)
{
	g_autoptr(GPtrArray) curves = all_curves(symbols, process);
	struct type_curves result = {.count = MIN(curves->len, CURVED_TYPES + 1),
	                             .moments =
	                                     g_array_new(FALSE, FALSE, sizeof(struct type_moment))};
	uint64_t peak_time = process->found && process->found->is_alone
	                             ? process->found->survey.time
	                             : process->peak.time;
	for (unsigned i = 0; i < result.count; i++)
		result.names[i] = i < CURVED_TYPES ? ((const struct curve *)curves->pdata[i])->name
		                                   : "(other types)";
	for (unsigned i = 0; curves->len && i < process->trend.samples; i++) {
		const uint64_t time = process_collection(process, process->trend.sampled[i])->time;
		add_moment(result.moments, curves, time, i);
		peak_time = time == peak_time ? 0 : peak_time;
	}
	if (curves->len && peak_time)
		add_moment(result.moments, curves, peak_time, AT_PEAK);
	g_array_sort(result.moments, earliest_first);
	return result;
}
