#include "scanned.h"

#include "model/found.h"
#include "names/names.h"

/* Each sample stands for all the collections since the previous sample. */
double scanned_of_site(const struct site *site)
{
	const struct trend *trend = &site->process->trend;
	double sum = 0, bytes[TREND_SAMPLES];
	if (!site->is_scanned || !trend_samples(site, bytes))
		return 0;
	for (unsigned i = 0; i < trend->samples; i++)
		if (islessgreater(bytes[i], 0) &&
		    !process_collection(site->process, trend->sampled[i])->census)
			sum += bytes[i] * (trend->sampled[i] - (i ? trend->sampled[i - 1] : 0));
	return sum;
}

static struct scanned_sums objects_in_snapshot(const struct process *process)
{
	struct scanned_sums sums = {1, .rounding = 1};
	FOR_EACH (const struct site, site, process->sites)
		sums.objects += site->is_scanned ? site->figures->tally.alive_bytes : 0;
	return sums;
}

/* An older trace has only the size of the modules' data, whatever the program excluded. */
static struct scanned_sums objects_in_collections(const struct process *process)
{
	struct scanned_sums sums = {0};
	double asked = 0;
	FOR_EACH_ITEM (const struct collection, collection, process->collections) {
		if (collection->census || !collection->collector.is_known)
			continue;
		sums.objects += (double)collection->collector.scanned_bytes;
		sums.roots[PART_STATIC] += (double)collection->collector.root_bytes;
		sums.collections++;
	}
	FOR_EACH (const struct site, site, process->sites)
		asked += scanned_of_site(site);
	sums.rounding = asked > 0 ? MIN(sums.objects / asked, 2) : 1;
	return sums;
}

struct scanned_sums scanned_sums(const struct process *process)
{
	const struct overheads *overheads = process->overheads;
	struct scanned_sums sums = process->found && process->found->is_alone
	                                   ? objects_in_snapshot(process)
	                                   : objects_in_collections(process);
	sums.all = sums.objects;
	for (enum root_part part = 0; part < ROOT_PARTS; part++) {
		if (overheads && overheads->collections > 0)
			sums.roots[part] = overheads->scanned[part] / overheads->collections *
			                   sums.collections;
		sums.all += sums.roots[part];
	}
	return sums;
}

double scanned_cost(const struct process *process, double share)
{
	const struct collecting own = finder_collecting(process, BY_ALLOCATION | BY_PROGRAM);
	const double whole = finder_stake_in_run(process, own.ns).share;
	return share > 0.5 && own.count ? nextafter(whole, INFINITY) : whole * share;
}

const char *scanned_portions(struct finder *finder, const struct process *process)
{
	static const char *const names[ROOT_PARTS] = {
	        "static data", "registered roots", "roots that the program pushes",
	        "the stacks of threads", "the stacks of fibers"};
	const struct scanned_sums sums = scanned_sums(process);
	GHashTable *portions = NULL;
	double rest = sums.objects;
	FOR_EACH (const struct site, site, process->sites) {
		const double bytes = scanned_of_site(site) * sums.rounding;
		if (bytes > 0)
			portions_add(&portions, names_type(finder->report->symbols, site), bytes);
		rest -= bytes;
	}
	portions_add(&portions, "other objects", MAX(rest, 0));
	for (enum root_part part = 0; part < ROOT_PARTS; part++)
		portions_add(&portions, names[part], sums.roots[part]);
	return finder_portions(finder, portions, NULL);
}
