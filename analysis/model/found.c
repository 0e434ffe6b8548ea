#include "found.h"

#include "format/wire.h"

void found_begin(struct process *process)
{
	if (!process->found) {
		const struct found found = {
		        .latest = g_array_new(FALSE, FALSE, sizeof(struct found_objects)),
		        .arriving = g_array_new(FALSE, FALSE, sizeof(struct found_objects)),
		        .sites_by_name = g_hash_table_new(NULL, NULL),
		        .arriving_by_id = g_hash_table_new(NULL, NULL),
		        .first_bytes = g_hash_table_new(NULL, NULL)};
		process->found = g_memdup2(&found, sizeof found);
		process->free_found = found_free;
	}
	process->contradictions += process->found->is_arriving;
	process->found->is_arriving = true;
	g_array_set_size(process->found->arriving, 0);
	g_hash_table_remove_all(process->found->arriving_by_id);
}

/* The runtime's sites have ids of 32 bits, so these get larger ones. */
void found_add(struct process *process, uint32_t id, const struct found_type *kind,
               uint64_t objects, uint64_t bytes)
{
	struct found *found = process->found;
	struct site *site = g_hash_table_lookup(found->sites_by_name, kind->type);
	if (!site) {
		site = process_add_site(process,
		                        UINT64_MAX - g_hash_table_size(found->sites_by_name));
		struct site_description description = blank_description;
		site->type = description.noted_type = kind->type;
		description.host = kind->host;
		description.place = model_text(process->model, FOUND_PLACE);
		site_describe(site, &description);
		site_figures(site)->owner = &process_thread(process, 0)->objects;
		site->is_found = true;
		site->is_nameless = kind->is_nameless;
		g_hash_table_insert(found->sites_by_name, (void *)site->type, site);
	}
	site->is_scanned |= kind->is_scanned;
	g_hash_table_insert(found->arriving_by_id, GUINT_TO_POINTER(id), site);
	g_array_append_vals(found->arriving, &(struct found_objects){site, objects, bytes}, 1);
}

struct site *found_site(const struct process *process, uint64_t id)
{
	return process->found
	               ? g_hash_table_lookup(process->found->arriving_by_id, GSIZE_TO_POINTER(id))
	               : NULL;
}

double found_first_bytes(const struct site *site)
{
	return (double)GPOINTER_TO_SIZE(
	        g_hash_table_lookup(site->process->found->first_bytes, site));
}

bool found_end(struct process *process, struct heap_survey survey, uint64_t objects, bool counts)
{
	struct found *found = process->found;
	FOR_EACH_ITEM (const struct found_objects, some, found->arriving)
		objects -= some->objects;
	if (counts)
		g_array_append_vals(g_array_set_size(found->latest, 0), found->arriving->data,
		                    found->arriving->len);
	if (counts && !found->countings++)
		FOR_EACH_ITEM (const struct found_objects, some, found->arriving)
			g_hash_table_insert(found->first_bytes, some->site,
			                    GSIZE_TO_POINTER((size_t)found_first_bytes(some->site) +
			                                     some->bytes));
	found->survey = survey;
	found->is_arriving = false;
	found->has_survey = true;
	found->has_counts |= counts;
	return !objects;
}

void found_free(struct found *found)
{
	if (!found)
		return;
	g_array_unref(found->latest);
	g_array_unref(found->arriving);
	g_hash_table_unref(found->sites_by_name);
	g_hash_table_unref(found->arriving_by_id);
	g_hash_table_unref(found->first_bytes);
	g_free(found);
}

void found_book(struct process *process)
{
	if (!process->found)
		return;
	struct tally *sum = &process_thread(process, 0)->objects.tally;
	struct tag *untagged = process_tag(process, FOUND_PLACE);
	*sum = (struct tally){0};
	FOR_EACH (struct site, site, process->sites)
		if (site->is_found)
			site_figures(site)->tally = (struct tally){0};
	FOR_EACH_ITEM (const struct found_objects, some, process->found->latest) {
		const double objects = (double)some->objects, bytes = (double)some->bytes;
		const struct tally tally = {.born = objects,
		                            .alive = objects,
		                            .bytes = bytes,
		                            .alive_bytes = bytes,
		                            .older = objects,
		                            .older_bytes = bytes};
		if (!site_is_counted(some->site))
			continue;
		tally_add(&site_figures(some->site)->tally, &tally);
		tally_add(sum, &tally);
		if (untagged)
			site_figures(some->site)->owner = &untagged->objects;
	}
	if (untagged)
		untagged->objects.tally = *sum;
}

double found_bytes(const struct process *process)
{
	double sum = 0;
	if (process->found)
		FOR_EACH_ITEM (const struct found_objects, some, process->found->latest)
			sum += site_is_counted(some->site) ? (double)some->bytes : 0;
	return sum;
}

bool process_lacks_older_objects(const struct process *process)
{
	return process->start_flags & WIRE_START_LATE &&
	       !(process->found && process->found->has_counts);
}

bool model_is_only_snapshots(const struct model *model)
{
	FOR_EACH (const struct process, process, model->processes)
		if (!process->found || !process->found->is_alone)
			return false;
	return true;
}
