#include "rows.h"

#include "names.h"

struct grouper {
	GPtrArray *rows;
	GHashTable *by_name;
	struct symbols *symbols;
};

static void row_free(void *data)
{
	struct row *row = data;
	g_free(row->name);
	g_ptr_array_unref(row->types);
	g_ptr_array_unref(row->sites);
	g_clear_pointer(&row->frames, g_array_unref);
	g_free(row);
}

static struct row *add(struct grouper *grouper, const char *name, const struct tally *tally)
{
	struct row *row = g_hash_table_lookup(grouper->by_name, name);
	if (!row) {
		row = g_new0(struct row, 1);
		row->name = g_strdup(name);
		row->types = g_ptr_array_new();
		row->sites = g_ptr_array_new();
		row->function = "";
		g_ptr_array_add(grouper->rows, row);
		g_hash_table_insert(grouper->by_name, row->name, row);
	}
	tally_add(&row->tally, tally);
	return row;
}

static struct row *add_by_stack(struct grouper *grouper, const struct site *site)
{
	g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct location));
	g_autoptr(GString) name = g_string_new(NULL);
	for (size_t i = 0; site->stack && i < site->stack->depth; i++)
		symbols_locate(grouper->symbols, site->stack->frames[i], site->host, frames);
	for (unsigned i = 0; i < frames->len; i++)
		location_append(g_string_append(name, i ? " < " : ""),
		                &g_array_index(frames, struct location, i));
	if (site->stack && site->stack->truncated)
		g_string_append(name, " < ...");
	struct row *row = add(grouper, name->len ? name->str : "(no stack)", &site->tally);
	if (!row->frames)
		row->frames = g_steal_pointer(&frames);
	return row;
}

static void add_site(struct grouper *grouper, const struct site *site, enum grouping grouping)
{
	struct symbols *symbols = grouper->symbols;
	struct row *row =
	        grouping == BY_STACK
	                ? add_by_stack(grouper, site)
	                : add(grouper,
	                      (grouping == BY_TYPE ? names_type : names_site)(symbols, site),
	                      &site->tally);
	if (grouping == BY_SITE || (grouping == BY_TYPE && !*site->type))
		row->function = names_function(symbols, site);
	g_ptr_array_add(row->sites, (void *)site);
}

/* The model has each text once, so addresses tell types apart. */
static void list_types(struct row *row)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	FOR_EACH (struct site, site, row->sites)
		if (*site->type && g_hash_table_add(seen, (void *)site->type))
			g_ptr_array_add(row->types, (void *)site->type);
}

static void add_thread(struct grouper *grouper, const struct process *process,
                       const struct thread *thread, enum grouping grouping)
{
	g_autofree char *name = grouping == BY_THREAD
	                                ? g_strdup_printf("%s %d thread %u", process->program,
	                                                  process->pid, thread->id)
	                                : g_strdup_printf("%s %d", process->program, process->pid);
	add(grouper,
	    grouping != BY_HOST ? name
	    : *process->machine ? process->machine
	                        : "(unknown host)",
	    &thread->tally);
}

static void add_tag(void *name, void *tag, void *grouper)
{
	if (((struct tag *)tag)->tally.born > 0)
		add(grouper, name, &((struct tag *)tag)->tally);
}

static int most_bytes_first(const void *left, const void *right)
{
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
	if (a->tally.bytes != b->tally.bytes)
		return a->tally.bytes > b->tally.bytes ? -1 : 1;
	if (a->tally.born != b->tally.born)
		return a->tally.born > b->tally.born ? -1 : 1;
	return strcmp(a->name, b->name);
}

GPtrArray *rows_group(const struct model *model, enum grouping grouping, struct symbols *symbols)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	struct grouper grouper = {g_ptr_array_new_with_free_func(row_free), by_name, symbols};
	const bool by_owner = grouping >= BY_THREAD;
	FOR_EACH (struct process, process, model->processes) {
		FOR_EACH (struct thread, thread, process->threads)
			if (by_owner && thread->tally.born > 0)
				add_thread(&grouper, process, thread, grouping);
		FOR_EACH (struct site, site, process->sites)
			if (!by_owner && site->tally.born > 0)
				add_site(&grouper, site, grouping);
	}
	if (grouping == BY_TAG)
		g_hash_table_foreach(model->tags, add_tag, &grouper);
	FOR_EACH (struct row, row, grouper.rows) {
		list_types(row);
		tally_round(&row->tally);
	}
	g_ptr_array_sort(grouper.rows, most_bytes_first);
	return grouper.rows;
}
