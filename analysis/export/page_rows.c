#include "page_rows.h"

#include "origins.h"
#include "page.h"
#include "text/json.h"

enum { PAIR_BUDGET = 2000 * 1000, STACK_BUDGET = 1100 * 1000 }; /* bytes */

struct pair {
	const struct row *type, *site;
	struct row own;     /* only its sites and its tally */
	GPtrArray *origins; /* the most important first */
	unsigned number;    /* in "pairs" */
};

/* A list in the page's data, whose items are referred to by their indices. */
struct list {
	json_t *items;
	GHashTable *numbers; /* by a key that identifies the item, from 1 */
};

struct page_rows {
	struct report *report;
	const struct history *history;
	unsigned bins, listed; /* `listed` counts the pairs that are not in the sum of the rest */
	size_t budget;
	GPtrArray *origins, *pairs;
	GHashTable *pairs_by_names;
	struct list types, sites, frames, callers;
	struct generation generations[HISTORY_BINS];
};

static struct list list_new(json_t *data, const char *key)
{
	const struct list list = {json_array(),
	                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
	json_object_set_new(data, key, list.items);
	return list;
}

static int list_find(const struct list *list, const char *key)
{
	return GPOINTER_TO_INT(g_hash_table_lookup(list->numbers, key)) - 1;
}

/* Takes the item, and returns its index, or -1 if the budget does not allow it. */
static int list_add(struct page_rows *rows, struct list *list, const char *key, json_t *item)
{
	if (!page_append(list->items, item, &rows->budget))
		return -1;
	const int count = (int)json_array_size(list->items);
	g_hash_table_insert(list->numbers, g_strdup(key), GINT_TO_POINTER(count));
	return count - 1;
}

static int row_number(struct page_rows *rows, struct list *list, const struct row *row)
{
	const int known = list_find(list, row->name);
	if (known >= 0)
		return known;
	const bool has_function = list == &rows->sites && strcmp(row->function, row->name) != 0;
	return list_add(rows, list, row->name,
	                json_pack("{so so*}", "name", page_text(row->name), "function",
	                          has_function ? page_text(row->function) : NULL));
}

static void load_generations(struct page_rows *rows, const struct row *row)
{
	memset(rows->generations, 0, rows->bins * sizeof *rows->generations);
	history_add_generations(rows->history, row->sites, rows->generations);
}

/* Adds what the row's tally has beyond the bins and `found`, if summaries have given it more. */
static void add_summarised(const struct page_rows *rows, const struct row *row, struct tally *found)
{
	const struct tally *all = &row->tally;
	double binned[MEASURES] = {0};
	if (all->untimed_gone + all->untimed_alive < 1)
		return;
	for (unsigned bin = 0; bin < rows->bins; bin++)
		for (enum measure measure = 0; measure < MEASURES; measure++)
			binned[measure] += rows->generations[bin].measures[measure];
	*found = (struct tally){.born = all->born - binned[MEASURE_BORN],
	                        .died = MAX(all->died - binned[MEASURE_DIED], 0),
	                        .freed = MAX(all->freed - binned[MEASURE_FREED], 0),
	                        .alive = MAX(all->alive - binned[MEASURE_ALIVE], 0),
	                        .bytes = MAX(all->bytes - binned[MEASURE_BYTES], 0),
	                        .alive_bytes =
	                                MAX(all->alive_bytes - binned[MEASURE_ALIVE_BYTES], 0)};
}

/*
 * For each bin with births: its number, and the measures. Bin -1 has the objects that a snapshot
 * found or that only a summary counts, whose births are not in the trace. Call load_generations()
 * first.
 */
static json_t *cells_json(const struct page_rows *rows, const struct row *row)
{
	json_t *cells = json_array();
	struct tally found = {0};
	FOR_EACH (const struct site, site, row->sites)
		if (site->is_found)
			tally_add(&found, &site->figures->tally);
	add_summarised(rows, row, &found);
	if (found.born > 0) {
		json_array_append_new(cells, json_integer(-1));
		for (enum measure measure = MEASURE_DIED; measure <= MEASURE_ALIVE_BYTES; measure++)
			page_add_number(cells, measure_of(&found, measure));
	}
	for (unsigned bin = 0; bin < rows->bins; bin++) {
		const double *measures = rows->generations[bin].measures;
		if (measures[MEASURE_BORN] <= 0)
			continue;
		page_add_number(cells, bin);
		for (enum measure measure = MEASURE_DIED; measure <= MEASURE_ALIVE_BYTES; measure++)
			page_add_number(cells, measures[measure]);
	}
	return cells;
}

/* Triples of a bin, a bucket of time and a count. */
static json_t *lifetimes_json(const struct page_rows *rows, bool of_alive)
{
	json_t *triples = json_array();
	for (unsigned bin = 0; bin < rows->bins; bin++) {
		const struct generation *generation = &rows->generations[bin];
		const double *counts = of_alive ? generation->ages : generation->lifetimes;
		if (generation->measures[MEASURE_BORN] <= 0)
			continue;
		for (unsigned bucket = 0; bucket < TIME_BUCKETS; bucket++) {
			if (counts[bucket] <= 0)
				continue;
			page_add_number(triples, bin);
			page_add_number(triples, bucket);
			page_add_number(triples, counts[bucket]);
		}
	}
	return triples;
}

/* For each bin in which the live bytes change: its number, and the new value. */
static json_t *live_json(const struct page_rows *rows, const struct row *row)
{
	double live[HISTORY_BINS] = {0};
	json_t *changes = json_array();
	history_add_live(rows->history, row->sites, live);
	for (unsigned bin = 0; bin < rows->bins; bin++) {
		if (whole_number(live[bin]) == (bin ? whole_number(live[bin - 1]) : 0))
			continue;
		page_add_number(changes, bin);
		page_add_number(changes, live[bin]);
	}
	return changes;
}

static json_t *pair_json(struct page_rows *rows, int type, int site, const struct row *row)
{
	load_generations(rows, row);
	return json_pack("[iiIoooo]", type, site, whole_number(row->tally.peak_bytes),
	                 cells_json(rows, row), lifetimes_json(rows, false),
	                 lifetimes_json(rows, true), live_json(rows, row));
}

/*
 * A row's importance is its largest share of any measure, so that churn does not hide a small leak.
 */
static double importance(const struct row *row, const struct tally *total)
{
	double most = 0;
	for (enum measure measure = 0; measure < MEASURES; measure++)
		most = MAX(most,
		           measure_of(&row->tally, measure) / MAX(measure_of(total, measure), 1));
	return most;
}

struct ranked {
	double importance;
	void *item;
};

static int important_first(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;
	return (a->importance < b->importance) - (a->importance > b->importance);
}

/* Sorts origins or pairs. Each has its row at this offset. */
static void sort_by_importance(GPtrArray *items, size_t row_offset, const struct tally *total)
{
	g_autoptr(GArray) ranked =
	        g_array_sized_new(FALSE, FALSE, sizeof(struct ranked), items->len);
	FOR_EACH (char, item, items)
		g_array_append_vals(
		        ranked,
		        &(struct ranked){importance((void *)(item + row_offset), total), item}, 1);
	g_array_sort(ranked, important_first);
	for (unsigned i = 0; i < items->len; i++)
		items->pdata[i] = g_array_index(ranked, struct ranked, i).item;
}

static void pair_free(void *data)
{
	struct pair *pair = data;
	g_ptr_array_unref(pair->own.sites);
	g_ptr_array_unref(pair->origins);
	g_free(pair);
}

static char *key_of(const char *type, const char *site)
{
	return g_strconcat(type, "\xff", site, NULL); /* valid UTF-8 never has that byte */
}

static struct pair *find_pair(const struct page_rows *rows, const char *type, const char *site)
{
	g_autofree char *key = key_of(type, site);
	return g_hash_table_lookup(rows->pairs_by_names, key);
}

static void find_pairs(struct page_rows *rows)
{
	sort_by_importance(rows->origins, offsetof(struct origin, own), &rows->report->total);
	FOR_EACH (struct origin, origin, rows->origins) {
		struct pair *pair = find_pair(rows, origin->type->name, origin->site->name);
		if (!pair) {
			pair = g_new(struct pair, 1);
			*pair = (struct pair){origin->type, origin->site,
			                      .own.sites = g_ptr_array_new(),
			                      .origins = g_ptr_array_new()};
			g_ptr_array_add(rows->pairs, pair);
			g_hash_table_insert(rows->pairs_by_names,
			                    key_of(origin->type->name, origin->site->name), pair);
		}
		g_ptr_array_add(pair->origins, origin);
		g_ptr_array_extend(pair->own.sites, origin->own.sites, NULL, NULL);
		tally_add(&pair->own.tally, &origin->own.tally);
	}
	sort_by_importance(rows->pairs, offsetof(struct pair, own), &rows->report->total);
}

static void mark_partial(const struct list *list, const struct row *row)
{
	const int number = list_find(list, row->name);
	if (number >= 0)
		json_object_set_new(json_array_get(list->items, (size_t)number), "partial",
		                    json_true());
}

static int add_rest_name(const struct list *list, unsigned count)
{
	json_array_append_new(
	        list->items,
	        json_pack("{so sb}", "name", json_sprintf("(%u more)", count), "rest", true));
	return (int)json_array_size(list->items) - 1;
}

static json_t *rest_json(struct page_rows *rows)
{
	g_autoptr(GPtrArray) sites = g_ptr_array_new();
	struct row sum = {.sites = sites};
	const unsigned count = rows->pairs->len - rows->listed;
	for (unsigned i = rows->listed; i < rows->pairs->len; i++) {
		struct pair *pair = rows->pairs->pdata[i];
		pair->number = rows->listed;
		g_ptr_array_extend(sites, pair->own.sites, NULL, NULL);
		tally_add(&sum.tally, &pair->own.tally);
		mark_partial(&rows->types, pair->type);
		mark_partial(&rows->sites, pair->site);
	}
	return pair_json(rows, add_rest_name(&rows->types, count),
	                 add_rest_name(&rows->sites, count), &sum);
}

static json_t *pairs_json(struct page_rows *rows)
{
	json_t *list = json_array();
	rows->budget = PAIR_BUDGET;
	FOR_EACH (struct pair, pair, rows->pairs) {
		const int type = row_number(rows, &rows->types, pair->type),
		          site = row_number(rows, &rows->sites, pair->site);
		if (type < 0 || site < 0 ||
		    !page_append(list, pair_json(rows, type, site, &pair->own), &rows->budget))
			break;
		pair->number = rows->listed++;
	}
	if (rows->listed < rows->pairs->len)
		json_array_append_new(list, rest_json(rows));
	return list;
}

static guint number_hash(const void *key)
{
	return (guint)(GPOINTER_TO_SIZE(key) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static int caller_number(struct page_rows *rows, int parent, int name)
{
	void *key = GSIZE_TO_POINTER((uint64_t)(parent + 1) << 32 | (unsigned)name);
	int count = GPOINTER_TO_INT(g_hash_table_lookup(rows->callers.numbers, key));
	if (!count &&
	    page_append(rows->callers.items, json_pack("[ii]", parent, name), &rows->budget)) {
		count = (int)json_array_size(rows->callers.items);
		g_hash_table_insert(rows->callers.numbers, key, GINT_TO_POINTER(count));
	}
	return count - 1;
}

/*
 * Stacks share their outer frames, so "callers" holds them as a tree: each item is the index of its
 * parent, or -1, and that of its name in "frames". Returns -1 if the budget is spent.
 */
static int add_callers(struct page_rows *rows, const struct origin *origin)
{
	g_autoptr(GArray) path = origin_path(origin, rows->report, FRAMES_BY_LABEL);
	int parent = -1;
	FOR_EACH_ITEM (const struct named_frame, frame, path) {
		int name = list_find(&rows->frames, frame->label);
		if (name < 0)
			name = list_add(rows, &rows->frames, frame->label, page_text(frame->label));
		if (name < 0)
			return -1;
		parent = caller_number(rows, parent, name);
		if (parent < 0)
			return -1;
	}
	return parent;
}

/* A pair's only stack has no figures of its own, because they are those of the pair. */
static bool add_stack(struct page_rows *rows, json_t *list, const struct pair *pair,
                      const struct origin *origin)
{
	const int last = add_callers(rows, origin);
	if (last < 0)
		return false;
	json_t *stack = json_pack("[ii]", pair->number, last);
	if (pair->origins->len > 1) {
		load_generations(rows, &origin->own);
		page_add_number(stack, origin->own.tally.peak_bytes);
		json_array_append_new(stack, cells_json(rows, &origin->own));
	}
	return page_append(list, stack, &rows->budget);
}

/*
 * Each pair first gets its most important stack, so that even a small type has one. The page works
 * out the figures of the stacks that do not fit, from those of their pairs.
 */
static json_t *stacks_json(struct page_rows *rows)
{
	json_t *list = json_array();
	rows->budget = STACK_BUDGET;
	for (unsigned i = 0; i < rows->listed; i++) {
		const struct pair *pair = rows->pairs->pdata[i];
		if (!add_stack(rows, list, pair, pair->origins->pdata[0]))
			return list;
	}
	FOR_EACH (const struct origin, origin, rows->origins) {
		const struct pair *pair = find_pair(rows, origin->type->name, origin->site->name);
		if (pair->number < rows->listed && origin != pair->origins->pdata[0] &&
		    !add_stack(rows, list, pair, origin))
			break;
	}
	return list;
}

struct page_rows *page_rows_add(json_t *data, struct report *report, const struct history *history,
                                unsigned bins)
{
	struct page_rows *rows = g_new0(struct page_rows, 1);
	rows->report = report;
	rows->history = history;
	rows->bins = bins;
	rows->origins = origins_find(report);
	rows->pairs = g_ptr_array_new_with_free_func(pair_free);
	rows->pairs_by_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	rows->types = list_new(data, "types");
	rows->sites = list_new(data, "sites");
	rows->frames = list_new(data, "frames");
	rows->callers = (struct list){json_array(), g_hash_table_new(number_hash, NULL)};
	json_object_set_new(data, "callers", rows->callers.items);
	find_pairs(rows);
	json_object_set_new(data, "pairs", pairs_json(rows));
	json_object_set_new(data, "stacks", stacks_json(rows));
	/* Only the pairs' numbers are needed from here on, and the paths will want the memory. */
	g_ptr_array_set_size(rows->origins, 0);
	return rows;
}

void page_rows_free(struct page_rows *rows)
{
	g_hash_table_unref(rows->types.numbers);
	g_hash_table_unref(rows->sites.numbers);
	g_hash_table_unref(rows->frames.numbers);
	g_hash_table_unref(rows->callers.numbers);
	g_hash_table_unref(rows->pairs_by_names);
	g_ptr_array_unref(rows->pairs);
	g_ptr_array_unref(rows->origins);
	g_free(rows);
}

int page_rows_find(const struct page_rows *rows, const char *type, const char *site)
{
	const struct pair *pair = find_pair(rows, type, site);
	return pair ? (int)pair->number : -1;
}
