#include "peak.h"

#include "format/wire.h"
#include "model.h"

static void live_count_free(void *data)
{
	struct live_count *count = data;
	g_ptr_array_unref(count->sites);
	g_array_unref(count->site_bytes);
	g_free(count);
}

void peak_add_count(struct process *process, struct live_count count)
{
	g_ptr_array_ref(count.sites);
	g_array_ref(count.site_bytes);
	FOR_EACH_ITEM (const double, bytes, count.site_bytes)
		count.bytes += *bytes;
	if (!process->live_counts)
		process->live_counts = g_ptr_array_new_with_free_func(live_count_free);
	g_ptr_array_add(process->live_counts, g_memdup2(&count, sizeof count));
}

/* Returns a new array of the owners that have objects: the tags if those are read, else threads. */
static GPtrArray *owners_of(const struct process *process)
{
	GPtrArray *owners = g_ptr_array_new();
	GHashTableIter each;
	g_hash_table_iter_init(&each, process->model->interests.tags ? process->tags
	                                                             : process->threads_by_id);
	for (void *owner; g_hash_table_iter_next(&each, NULL, &owner);)
		if (((struct owner *)owner)->tally.born > 0)
			g_ptr_array_add(owners, owner);
	return owners;
}

static void take_from_collection(struct process *process, const GPtrArray *owners)
{
	const struct collection *collection = process_collection(process, process->trend.fullest);
	process->peak.time = collection->time;
	process->peak.bytes = collection->unfocused_live_bytes;
	FOR_EACH (struct site, site, process->sites)
		if (site_has_figures(site))
			site_figures(site)->tally.peak_bytes =
			        MAX(gauge_at_fullest(&site->figures->trend.live, process), 0);
	FOR_EACH (struct owner, owner, owners)
		owner->tally.peak_bytes = MAX(gauge_at_fullest(&owner->live, process), 0);
	/* An older object that the last snapshot found was alive at every collection before it. */
	FOR_EACH (struct site, site, process->sites) {
		if (!site->is_found)
			continue;
		site_figures(site)->tally.peak_bytes = site->figures->tally.alive_bytes;
		site->figures->owner->tally.peak_bytes += site->figures->tally.alive_bytes;
		process->peak.bytes += site->figures->tally.alive_bytes;
	}
}

/*
 * Leaves in each owner's `peak_bytes` its claim to the objects of the sites that several owners
 * use, and returns the sum of the claims. The claim is what the owner had live from those sites
 * after the fullest collection. If `by_births` is set, it is what the owner allocated there.
 */
static double stake_claims(const struct process *process, const GPtrArray *owners, bool by_births)
{
	double sum = 0;
	FOR_EACH (struct owner, owner, owners)
		owner->tally.peak_bytes =
		        by_births ? owner->tally.bytes : gauge_at_fullest(&owner->live, process);
	FOR_EACH (const struct site, site, process->sites)
		if (site->figures->owner && !site->has_several_owners)
			site->figures->owner->tally.peak_bytes -=
			        by_births ? site->figures->tally.bytes
			                  : gauge_at_fullest(&site->figures->trend.live, process);
	FOR_EACH (struct owner, owner, owners)
		sum += owner->tally.peak_bytes = MAX(owner->tally.peak_bytes, 0);
	return sum;
}

/* A snapshot has each object's site, but not its thread or its tag. */
static void divide_among_owners(struct process *process, const GPtrArray *owners)
{
	double shared = 0,
	       claims = process->trend.fullest ? stake_claims(process, owners, false) : 0;
	if (claims < 1)
		claims = stake_claims(process, owners, true);
	FOR_EACH (const struct site, site, process->sites)
		shared += site->has_several_owners ? site->figures->tally.peak_bytes : 0;
	FOR_EACH (struct owner, owner, owners)
		owner->tally.peak_bytes *= shared / MAX(claims, 1);
	FOR_EACH (const struct site, site, process->sites)
		if (site->figures->owner && !site->has_several_owners)
			site->figures->owner->tally.peak_bytes += site->figures->tally.peak_bytes;
	process->peak.is_apportioned = shared > 0;
}

static void take_from_snapshot(struct process *process, const GPtrArray *owners,
                               const struct live_count *count)
{
	process->peak.time = count->time;
	process->peak.bytes = count->bytes;
	FOR_EACH (struct site, site, process->sites)
		if (site_has_figures(site))
			site_figures(site)->tally.peak_bytes = 0;
	for (unsigned i = 0; i < count->sites->len; i++) {
		struct site *site = count->sites->pdata[i];
		if (site->focus != SITE_LEFT_OUT)
			site_figures(site)->tally.peak_bytes =
			        g_array_index(count->site_bytes, double, i);
	}
	divide_among_owners(process, owners);
}

void peak_close(struct process *process)
{
	g_autoptr(GPtrArray) owners = owners_of(process);
	if (process->trend.fullest)
		take_from_collection(process, owners);
	for (unsigned i = 0; process->live_counts && i < process->live_counts->len; i++) {
		const struct live_count *count = process->live_counts->pdata[i];
		/* A collection and its snapshot may differ by the rounding of sampled weights. */
		if (count->bytes >= process->peak.bytes + 1)
			take_from_snapshot(process, owners, count);
	}
	process->peak.at_most = MAX(process->peak.at_most, process->peak.bytes);
}

/*
 * When libgc grows the heap only as it needs to, it collects before the garbage is a few times the
 * live bytes. With --heap, the runtime measures a heap that grows even if libgc does not collect.
 */
bool peak_may_be_missed(const struct process *process)
{
	enum { USUAL_GARBAGE = 4, SMALL_HEAP = 16 * 1000 * 1000 };
	return !(process->start_flags & WIRE_START_HEAP) &&
	       process->peak.at_most > USUAL_GARBAGE * process->peak.bytes + SMALL_HEAP;
}
