#include "totals.h"

#include "names/names.h"
#include "report/glimpse.h"

void totals_start(struct totals *totals)
{
	*totals = (struct totals){.types = type_series_new(),
	                          .counted = g_hash_table_new_full(
	                                  NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref)};
}

void totals_clear(struct totals *totals)
{
	type_series_free(totals->types);
	g_hash_table_unref(totals->counted);
}

static void add_counters(struct live_figures *sum, const struct live_figures *figures)
{
	sum->collections += figures->collections;
	sum->collector_ns += figures->collector_ns;
	sum->pause_ns += figures->pause_ns;
	sum->losses += figures->losses;
	for (unsigned i = 0; i < LIVE_PAUSE_BUCKETS; i++)
		sum->pauses[i] += figures->pauses[i];
}

static void add_heap(struct live_figures *sum, const struct live_figures *figures)
{
	sum->heap_size += figures->heap_size;
	sum->free_bytes += figures->free_bytes;
	sum->unmapped_bytes += figures->unmapped_bytes;
}

/* Returns a new table of struct type_figures by site, in which the tags are summed. */
static GHashTable *sum_sites(const struct live_process *live)
{
	GHashTable *sites = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	FOR_EACH_ITEM (const struct live_row, row, live->rows) {
		struct type_figures *sum = g_hash_table_lookup(sites, row->site);
		if (!sum)
			g_hash_table_insert(sites, row->site, sum = g_new0(struct type_figures, 1));
		sum->born += row->born;
		sum->born_bytes += row->born_bytes;
		sum->live += live->has_ended ? 0 : row->live;
		sum->live_bytes += live->has_ended ? 0 : row->live_bytes;
	}
	return sites;
}

/* A site's type may become known later, so each type gets only what has been allocated since. */
static void add_sites(struct totals *totals, struct live_process *live)
{
	static const struct type_figures nothing;
	g_autoptr(GHashTable) sites = sum_sites(live);
	GHashTable *earlier = g_hash_table_lookup(totals->counted, live);
	GHashTableIter each;
	g_hash_table_iter_init(&each, sites);
	for (void *site, *sum; g_hash_table_iter_next(&each, &site, &sum);) {
		const struct type_figures *before =
		        earlier ? g_hash_table_lookup(earlier, site) : NULL;
		struct type_figures figures = *(struct type_figures *)sum;
		before = before ? before : &nothing;
		figures.born = MAX(figures.born - before->born, 0);
		figures.born_bytes = MAX(figures.born_bytes - before->born_bytes, 0);
		type_series_add(totals->types, names_type(scene_symbols(live), site), figures);
	}
	if (live->has_ended)
		g_hash_table_remove(totals->counted, live);
	else
		g_hash_table_insert(totals->counted, live, g_steal_pointer(&sites));
}

static void add_older(struct totals *totals, const GArray *older)
{
	FOR_EACH_ITEM (const struct glimpsed_type, type, older)
		type_series_add(totals->types, type->name,
		                (struct type_figures){.live = (double)type->objects,
		                                      .live_bytes = (double)type->bytes});
}

void totals_update(struct totals *totals, const struct scene *scene)
{
	totals->figures = (struct live_figures){0};
	totals->running = 0;
	totals->knows_live = scene->older;
	type_series_begin(totals->types);
	FOR_EACH (struct live_process, live, scene->processes) {
		add_sites(totals, live);
		add_counters(live->has_ended ? &totals->ended : &totals->figures, &live->figures);
		if (live->has_ended)
			continue;
		add_heap(&totals->figures, &live->figures);
		totals->running++;
		totals->knows_live |= live->figures.has_live;
	}
	add_counters(&totals->figures, &totals->ended);
	if (scene->older)
		add_older(totals, scene->older);
	type_series_choose(totals->types);
}
