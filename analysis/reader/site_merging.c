#include "site_merging.h"

#include "model/places.h"
#include "names/site_types.h"

/* An instrumented site is named by its place. */
static uint32_t naming_node(const struct site *site)
{
	return *site->description->place ? 0 : site->stack.node;
}

static guint twin_hash(const void *data)
{
	const struct site *site = data;
	return (g_direct_hash(site->description) * 31 + naming_node(site)) * 1000003 +
	       (guint)site->usual_size;
}

static gboolean twin_equal(const void *left, const void *right)
{
	const struct site *a = left, *b = right;
	return a->description == b->description && naming_node(a) == naming_node(b) &&
	       a->usual_size == b->usual_size && a->is_scanned == b->is_scanned;
}

/*
 * A stack of places has been cut down to those that name its site. Any other site without a place
 * may get a header of its own later, and a private class needs the stack to find its file. A
 * summary may describe a site anew.
 */
static bool may_merge(const struct site *site)
{
	return site->process->model->interests.merging != MERGE_NOTHING && site->stack.is_known &&
	       !site->process->summaries &&
	       (*site->description->place ? !type_is_private(site->description->noted_type)
	                                  : site_has_places(site));
}

void site_add_or_merge(struct process *process, uint64_t id, const struct site_outline *outline)
{
	const struct site wanted = {process, .description = outline->description,
	                            .stack = outline->stack, .usual_size = outline->usual_size,
	                            .is_scanned = outline->is_scanned};
	const bool is_merged = may_merge(&wanted);
	if (is_merged && !process->merged_sites)
		process->merged_sites = g_hash_table_new(twin_hash, twin_equal);
	struct site *site = is_merged ? g_hash_table_lookup(process->merged_sites, &wanted) : NULL;
	if (site) {
		id_map_set(&process->sites_by_id, id, GPOINTER_TO_SIZE(site));
		return;
	}
	site = process_add_site(process, id);
	site->description = outline->description;
	site->type = outline->description->noted_type;
	site->stack = outline->stack;
	site->usual_size = outline->usual_size;
	site->is_scanned = outline->is_scanned;
	if (is_merged)
		g_hash_table_add(process->merged_sites, site);
}
