#include "finalizer_cycles.h"

#include "population.h"

static guint cycle_hash(const void *data)
{
	const struct finalizer_cycle *cycle = data;
	return (g_direct_hash(cycle->finalized) * 31 + g_direct_hash(cycle->holder)) * 31 +
	       (guint)cycle->offset;
}

static gboolean cycle_equal(const void *left, const void *right)
{
	const struct finalizer_cycle *a = left, *b = right;
	return a->finalized == b->finalized && a->holder == b->holder && a->offset == b->offset;
}

static struct finalizer_cycle *cycle_for(struct process *process, const struct site *finalized,
                                         const struct wire_pinned *row)
{
	struct site *holder = NULL;
	population_look_up(process->population, row->holder, &holder, &(uint64_t){0});
	const struct finalizer_cycle wanted = {finalized, holder,
	                                       .offset = row->offset_plus_one - 1};
	struct finalizer_cycle *cycle = g_hash_table_lookup(process->finalizer_cycles, &wanted);
	if (!cycle)
		g_hash_table_add(process->finalizer_cycles,
		                 cycle = g_memdup2(&wanted, sizeof wanted));
	return cycle;
}

static void add_row(struct process *process, const struct wire_pinned *row)
{
	struct site *site;
	uint64_t size;
	const bool is_known = population_look_up(process->population, row->id, &site, &size);
	if (row->offset_plus_one)
		process->open_cycle = is_known ? cycle_for(process, site, row) : NULL;
	if (!is_known || !process->open_cycle)
		return;
	const double weight = population_weight(site, size);
	process->open_cycle->count += row->offset_plus_one ? weight : 0;
	site_rarities(site)->pinned_bytes += weight * (double)size;
	process->open_cycle->objects += weight;
	process->open_cycle->bytes += weight * (double)size;
}

void finalizer_cycles_add(struct process *process, uint64_t search, const struct wire_pinned *rows,
                          size_t count)
{
	if (!process->finalizer_cycles || search != process->cycle_search) {
		g_clear_pointer(&process->finalizer_cycles, g_hash_table_unref);
		process->finalizer_cycles =
		        g_hash_table_new_full(cycle_hash, cycle_equal, g_free, NULL);
		process->open_cycle = NULL;
		process->cycle_search = search;
		FOR_EACH (struct site, site, process->sites)
			if (site->figures->rarities->pinned_bytes > 0)
				site_rarities(site)->pinned_bytes = 0;
	}
	for (size_t i = 0; i < count; i++)
		add_row(process, &rows[i]);
}
