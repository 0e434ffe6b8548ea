#include "site.h"

#include "model.h"

static const struct site_rarities no_rarities;
const struct site_names no_names;
const struct site_figures no_figures = {.rarities = &no_rarities};
const struct site_description blank_description = {.noted_type = "",
                                                   .function = "",
                                                   .host = "",
                                                   .source = "",
                                                   .type_source = "",
                                                   .place = "",
                                                   .inner = "",
                                                   .inner_function = "",
                                                   .header.class_name = ""};

static void *keep(struct process *process, const void *bytes, size_t size)
{
	process->model->tracking_bytes += size;
	return arena_copy(&process->arena, bytes, size);
}

struct site *process_site(const struct process *process, uint64_t id)
{
	return GSIZE_TO_POINTER(id_map_get(&process->sites_by_id, id));
}

struct site *process_add_site(struct process *process, uint64_t id)
{
	const struct site blank = {process,    &no_figures, &blank_description,           &no_names,
	                           .type = "", .id = id,    .seen_at = process->last_time};
	struct site *site = keep(process, &blank, sizeof blank);
	g_ptr_array_add(process->sites, site);
	id_map_set(&process->sites_by_id, id, GPOINTER_TO_SIZE(site));
	return site;
}

struct site *process_add_lost_site(struct process *process, uint64_t id)
{
	struct site *site = process_add_site(process, id);
	struct site_description description = blank_description;
	description.place = "(site lost)";
	site_describe(site, &description);
	return site;
}

void process_clear_sites(struct process *process)
{
	FOR_EACH (struct site, site, process->sites) {
		if (!site_has_figures(site))
			continue;
		sparse_lifetimes_clear(&site_figures(site)->lifetimes);
		g_free(site->figures->trend.samples);
		g_free(site->figures->trend.pace);
	}
	g_ptr_array_unref(process->sites);
	id_map_clear(&process->sites_by_id);
	g_clear_pointer(&process->descriptions, g_hash_table_unref);
	g_clear_pointer(&process->merged_sites, g_hash_table_unref);
}

static guint description_hash(const void *key)
{
	const struct site_description *description = key;
	return ((g_direct_hash(description->noted_type) * 31 + g_direct_hash(description->place)) *
	                31 +
	        (guint)(description->caller.address + description->header.word)) *
	               31 +
	       description->callers.node;
}

/* The members before `callers` are all words, so they have no padding between them. */
static gboolean description_equal(const void *left, const void *right)
{
	const struct site_description *a = left, *b = right;
	return memcmp(a, b, offsetof(struct site_description, callers)) == 0 &&
	       a->callers.node == b->callers.node && a->callers.is_known == b->callers.is_known;
}

const struct site_description *process_description(struct process *process,
                                                   const struct site_description *description)
{
	if (!process->descriptions)
		process->descriptions = g_hash_table_new(description_hash, description_equal);
	struct site_description *shared = g_hash_table_lookup(process->descriptions, description);
	if (!shared)
		g_hash_table_add(process->descriptions,
		                 shared = keep(process, description, sizeof *description));
	return shared;
}

void site_describe(struct site *site, const struct site_description *description)
{
	site->description = process_description(site->process, description);
}

struct site_figures *site_add_figures(struct site *site)
{
	struct site_figures *figures = keep(site->process, &no_figures, sizeof no_figures);
	site->figures = figures;
	return figures;
}

struct site_rarities *site_rarities(struct site *site)
{
	struct site_figures *figures = site_figures(site);
	if (figures->rarities == &no_rarities)
		figures->rarities = keep(site->process, &no_rarities, sizeof no_rarities);
	return (struct site_rarities *)figures->rarities;
}
