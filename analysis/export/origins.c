#include "origins.h"

#include "export.h"
#include "names/names.h"
#include "names/stack_classes.h"

static GHashTable *rows_by_name(const GPtrArray *rows)
{
	GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
	FOR_EACH (struct row, row, rows)
		g_hash_table_insert(table, row->name, row);
	return table;
}

static unsigned origin_hash(const void *key)
{
	const struct origin *origin = key;
	return (g_direct_hash(origin->type) * 31 + g_direct_hash(origin->site)) * 31 +
	       origin->stack;
}

static gboolean origin_equal(const void *left, const void *right)
{
	const struct origin *a = left, *b = right;
	return a->type == b->type && a->site == b->site && a->stack == b->stack;
}

static void origin_free(void *origin)
{
	g_ptr_array_unref(((struct origin *)origin)->own.sites);
	g_free(origin);
}

static void add_site(GPtrArray *origins, GHashTable *known, const struct origin *key,
                     struct site *site)
{
	struct origin *origin = g_hash_table_lookup(known, key);
	if (!origin) {
		origin = g_memdup2(key, sizeof *key);
		origin->own.sites = g_ptr_array_new();
		g_hash_table_add(known, origin);
		g_ptr_array_add(origins, origin);
	}
	g_ptr_array_add(origin->own.sites, site);
	tally_add(&origin->own.tally, &site->figures->tally);
}

GPtrArray *origins_find(struct report *report)
{
	GPtrArray *origins = g_ptr_array_new_with_free_func(origin_free);
	const GPtrArray *types = report_rows(report, BY_TYPE);
	g_autoptr(GHashTable) known = g_hash_table_new(origin_hash, origin_equal);
	g_autoptr(GHashTable) sites = rows_by_name(report_rows(report, BY_SITE));
	struct stack_classes *stacks = stack_classes_new(report->symbols);
	FOR_EACH (struct row, type, types)
		FOR_EACH (struct site, site, type->sites)
			add_site(
			        origins, known,
			        &(struct origin){.type = type,
			                         .site = g_hash_table_lookup(
			                                 sites, names_site(report->symbols, site)),
			                         .stack = site->stack.is_known
			                                          ? 1 + stack_class_of(stacks, site)
			                                          : 0},
			        site);
	stack_classes_free(stacks);
	FOR_EACH (struct origin, origin, origins)
		tally_round(&origin->own.tally);
	return origins;
}

void origin_path_add(GArray *path, const char *name)
{
	const struct named_frame frame = {
	        .location = {.function = name, .module = ""}, .label = name, .function = name};
	if (name && *name)
		g_array_append_val(path, frame);
}

GArray *origin_path_of_site(struct symbols *symbols, const struct site *site, const char *warning,
                            enum frame_naming naming)
{
	enum { MOST_NOT_CODE = 5 };
	g_autoptr(GArray) frames = names_stack(symbols, site, naming);
	GArray *path = g_array_sized_new(FALSE, FALSE, sizeof(struct named_frame),
	                                 frames->len + MOST_NOT_CODE);
	const char *name = names_site(symbols, site);
	origin_path_add(path, warning);
	if (site->stack.truncated)
		origin_path_add(path, "[deeper]");
	for (unsigned i = frames->len; i-- > 0;)
		g_array_append_val(path, g_array_index(frames, struct named_frame, i));
	const bool is_named_by_function =
	        strcmp(site->names->site, names_function(symbols, site)) == 0;
	if (!frames->len)
		origin_path_add(
		        path, is_named_by_function ? name : names_distinct_function(symbols, site));
	if (!is_named_by_function)
		origin_path_add(path, name);
	if (names_show_type(symbols, site))
		origin_path_add(path, names_type(symbols, site));
	return path;
}

GArray *origin_path(const struct origin *origin, const struct report *report,
                    enum frame_naming naming)
{
	return origin_path_of_site(report->symbols, origin->own.sites->pdata[0],
	                           export_warning(report), naming);
}
