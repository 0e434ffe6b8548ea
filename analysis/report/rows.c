#include "rows.h"

#include "model/sums.h"
#include "names/names.h"
#include "names/stack_classes.h"

struct grouper {
	GPtrArray *rows;
	GHashTable *by_name;
	GHashTable *by_twins; /* by the `names` that a set of twins shares */
	struct symbols *symbols;
	struct stack_classes *stacks;
};

static void row_free(void *data)
{
	struct row *row = data;
	g_free(row->name);
	g_ptr_array_unref(row->types);
	g_ptr_array_unref(row->sites);
	g_clear_pointer(&row->owners, g_ptr_array_unref);
	g_free(row);
}

static struct row *add_row(struct grouper *grouper, const char *name)
{
	struct row *row = g_new(struct row, 1);
	*row = (struct row){g_strdup(name), .types = g_ptr_array_new(), .function = "",
	                    .sites = g_ptr_array_new()};
	g_ptr_array_add(grouper->rows, row);
	return row;
}

static struct row *add(struct grouper *grouper, const char *name, const struct tally *tally)
{
	struct row *row = g_hash_table_lookup(grouper->by_name, name);
	if (!row) {
		row = add_row(grouper, name);
		g_hash_table_insert(grouper->by_name, row->name, row);
	}
	tally_add(&row->tally, tally);
	return row;
}

static char *stack_name(struct symbols *symbols, const struct site *site)
{
	g_autoptr(GArray) frames = names_stack(symbols, site, FRAMES_BY_LABEL);
	GString *name = g_string_new(NULL);
	FOR_EACH_ITEM (const struct named_frame, frame, frames) {
		if (name->len)
			g_string_append(name, " < ");
		g_string_append(name, frame->label);
	}
	if (!name->len)
		g_string_append(name, site->stack.node ? "(hidden)" : "(no stack)");
	if (site->stack.truncated)
		g_string_append(name, " < ...");
	return g_string_free(name, FALSE);
}

static struct row *add_by_stack(struct grouper *grouper, const struct site *site)
{
	const unsigned number = stack_class_of(grouper->stacks, site);
	struct row *row =
	        number < grouper->rows->len ? grouper->rows->pdata[number] : add_row(grouper, "");
	tally_add(&row->tally, &site->figures->tally);
	return row;
}

static void add_owner(struct grouper *grouper, const char *name, const struct owner *owner)
{
	struct row *row = add(grouper, name, &owner->tally);
	if (!row->owners)
		row->owners = g_ptr_array_new();
	g_ptr_array_add(row->owners, (void *)owner);
}

static struct row *add_by_name(struct grouper *grouper, const struct site *site,
                               enum grouping grouping)
{
	struct symbols *symbols = grouper->symbols;
	const char *name = (grouping == BY_TYPE ? names_type : names_site)(symbols, site);
	struct row *row = g_hash_table_lookup(grouper->by_twins, site->names);
	if (row)
		tally_add(&row->tally, &site->figures->tally);
	else
		g_hash_table_insert(grouper->by_twins, (void *)site->names,
		                    row = add(grouper, name, &site->figures->tally));
	const bool is_type = grouping == BY_TYPE && names_show_type(symbols, site);
	const char *source = is_type ? site->description->type_source : site->description->source;
	row->plain_name = grouping == BY_TYPE ? site->names->type : site->names->site;
	row->checksum = *source ? (uint32_t)g_ascii_strtoull(source, NULL, 16) : 0;
	return row;
}

static void add_site(struct grouper *grouper, const struct site *site, enum grouping grouping)
{
	struct row *row = grouping == BY_STACK ? add_by_stack(grouper, site)
	                                       : add_by_name(grouper, site, grouping);
	g_ptr_array_add(row->sites, (void *)site);
}

static int most_bytes_first(const void *left, const void *right, void *bytes)
{
	const double *a = g_hash_table_lookup(bytes, *(void *const *)left),
	             *b = g_hash_table_lookup(bytes, *(void *const *)right);
	return *a != *b ? (*a < *b) - (*a > *b)
	                : strcmp(*(char *const *)left, *(char *const *)right);
}

/* Adds to the sum for a text, which is new in `texts` if `bytes` had none. */
static void add_bytes(GHashTable *bytes, GPtrArray *texts, const char *text,
                      const struct site *site)
{
	sums_add(bytes, text, site->figures->tally.bytes);
	if (g_hash_table_size(bytes) > texts->len)
		g_ptr_array_add(texts, (void *)text);
}

/* `bytes` is scratch space. */
static void list_types(struct row *row, struct symbols *symbols, GHashTable *bytes)
{
	g_hash_table_remove_all(bytes);
	FOR_EACH (struct site, site, row->sites)
		if (*site->type && names_show_type(symbols, site))
			add_bytes(bytes, row->types, names_type(symbols, site), site);
	g_ptr_array_sort_with_data(row->types, most_bytes_first, bytes);
}

/* A line in a macro lies in several functions. Its row names the one that made most. */
static void choose_function(struct row *row, struct symbols *symbols, GHashTable *bytes)
{
	g_autoptr(GPtrArray) functions = g_ptr_array_new();
	g_hash_table_remove_all(bytes);
	FOR_EACH (struct site, site, row->sites)
		add_bytes(bytes, functions, names_function(symbols, site), site);
	g_ptr_array_sort_with_data(functions, most_bytes_first, bytes);
	row->function = functions->pdata[0];
}

static char *thread_title(const struct process *process, const struct thread *thread)
{
	if ((process->found || process->summaries) && !thread->id)
		return g_strdup_printf("%s %d (thread not recorded)", process->program,
		                       process->pid);
	return thread->name ? g_strdup_printf("%s %d thread %u (%s)", process->program,
	                                      process->pid, thread->id, thread->name)
	                    : g_strdup_printf("%s %d thread %u", process->program, process->pid,
	                                      thread->id);
}

static void add_thread(struct grouper *grouper, const struct process *process,
                       const struct thread *thread, enum grouping grouping)
{
	g_autofree char *name = grouping == BY_THREAD
	                                ? thread_title(process, thread)
	                                : g_strdup_printf("%s %d", process->program, process->pid);
	add_owner(grouper,
	          grouping != BY_HOST ? name
	          : *process->machine ? process->machine
	                              : "(unknown host)",
	          &thread->objects);
}

static void add_tag(void *name, void *tag, void *grouper)
{
	if (((struct tag *)tag)->objects.tally.born > 0)
		add_owner(grouper, name, &((struct tag *)tag)->objects);
}

static int by_name(const void *left, const void *right)
{
	return strcmp((*(struct row *const *)left)->name, (*(struct row *const *)right)->name);
}

static int most_first(const void *left, const void *right, void *order)
{
	const double a = measure_of(&(*(struct row *const *)left)->tally, *(enum measure *)order),
	             b = measure_of(&(*(struct row *const *)right)->tally, *(enum measure *)order);
	return (a < b) - (a > b);
}

void rows_sort(GPtrArray *rows, enum measure order)
{
	g_ptr_array_sort_with_data(rows, most_first, &order);
}

GPtrArray *rows_group(const struct model *model, enum grouping grouping, struct symbols *symbols)
{
	g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) twins = g_hash_table_new(NULL, NULL);
	struct grouper grouper = {g_ptr_array_new_with_free_func(row_free), known, twins, symbols,
	                          stack_classes_new(symbols)};
	const bool by_owner = grouping >= BY_THREAD;
	FOR_EACH (struct process, process, model->processes) {
		FOR_EACH (struct thread, thread, process->threads)
			if (by_owner && (thread->objects.tally.born > 0 ||
			                 thread->objects.tally.peak_bytes > 0))
				add_thread(&grouper, process, thread, grouping);
		FOR_EACH (struct site, site, process->sites)
			if (!by_owner &&
			    (site->figures->tally.born > 0 || site->figures->tally.peak_bytes > 0))
				add_site(&grouper, site, grouping);
		if (grouping == BY_TAG)
			g_hash_table_foreach(process->tags, add_tag, &grouper);
	}
	stack_classes_free(grouper.stacks);
	g_autoptr(GHashTable) bytes = sums_new();
	FOR_EACH (struct row, row, grouper.rows) {
		list_types(row, symbols, bytes);
		if (grouping == BY_SITE || (grouping == BY_TYPE && !row->types->len))
			choose_function(row, symbols, bytes);
		tally_round(&row->tally);
	}
	if (grouping != BY_STACK)
		g_ptr_array_sort(grouper.rows, by_name);
	rows_sort(grouper.rows, MEASURE_BORN);
	rows_sort(grouper.rows, MEASURE_BYTES);
	return grouper.rows;
}

void row_add_lifetimes(const struct row *row, struct lifetimes *sum)
{
	FOR_EACH (struct site, site, row->sites)
		lifetimes_add(sum, &site->figures->lifetimes);
	for (unsigned i = 0; row->owners && i < row->owners->len; i++)
		lifetimes_add(sum, &((struct owner *)row->owners->pdata[i])->lifetimes);
}

GArray *row_frames(const struct report *report, const struct row *row)
{
	return names_stack(report->symbols, row->sites->pdata[0], FRAMES_BY_LABEL);
}

char *row_full_name(const struct report *report, const struct row *row)
{
	return report->grouping == BY_STACK ? stack_name(report->symbols, row->sites->pdata[0])
	                                    : g_strdup(row->name);
}

bool row_is_truncated(const struct row *row)
{
	const struct site *site = row->sites->pdata[0];
	return site->stack.truncated;
}
