#include "type_series.h"

#include "model/model.h"

#define OTHER_TYPES "(other)"

enum { LONGEST_NAME = 400, HASH_DIGITS = 8, ADVANTAGE_OF_CHOSEN = 2 };

struct type {
	struct series series; /* must come first */
	double newly_born, newly_born_bytes;
	double weight;
	bool is_chosen;
};

struct type_series {
	GPtrArray *all, *shown;
	GHashTable *by_name;
	struct series other;
};

static void type_free(void *type)
{
	g_free(((struct type *)type)->series.name);
	g_free(type);
}

struct type_series *type_series_new(void)
{
	const struct type_series types = {
	        g_ptr_array_new_with_free_func(type_free),
	        g_ptr_array_new(),
	        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	        {.name = OTHER_TYPES}};
	return g_memdup2(&types, sizeof types);
}

void type_series_free(struct type_series *types)
{
	g_hash_table_unref(types->by_name);
	g_ptr_array_unref(types->shown);
	g_ptr_array_unref(types->all);
	g_free(types);
}

void type_series_begin(struct type_series *types)
{
	FOR_EACH (struct type, type, types->all) {
		type->series.figures.live = type->series.figures.live_bytes = 0;
		type->newly_born = type->newly_born_bytes = 0;
	}
}

/* A C++ template can have a name of many kilobytes. A hash keeps the cut names apart. */
static char *label_for(const char *name)
{
	if (g_utf8_strlen(name, -1) <= LONGEST_NAME && *name && strcmp(name, OTHER_TYPES) != 0)
		return g_strdup(name);
	g_autofree char *start = g_utf8_substring(name, 0,
	                                          MIN(g_utf8_strlen(name, -1), LONGEST_NAME)),
	                *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, name, -1);
	return g_strdup_printf("%s... %.*s", start, HASH_DIGITS, hash);
}

static void add_figures(struct type_figures *sum, struct type_figures more)
{
	*sum = (struct type_figures){sum->born + more.born, sum->born_bytes + more.born_bytes,
	                             sum->live + more.live, sum->live_bytes + more.live_bytes};
}

void type_series_add(struct type_series *types, const char *name, struct type_figures figures)
{
	struct type *type = g_hash_table_lookup(types->by_name, name);
	if (!type) {
		g_ptr_array_add(types->all, type = g_new0(struct type, 1));
		type->series.name = label_for(name);
		g_hash_table_insert(types->by_name, g_strdup(name), type);
	}
	add_figures(&type->series.figures, figures);
	type->newly_born += figures.born;
	type->newly_born_bytes += figures.born_bytes;
}

static int by_name(const void *left, const void *right)
{
	return strcmp((*(struct series *const *)left)->name,
	              (*(struct series *const *)right)->name);
}

static int heaviest_first(const void *left, const void *right)
{
	const struct type *a = *(struct type *const *)left, *b = *(struct type *const *)right;
	return a->weight > b->weight ? -1 : a->weight < b->weight ? 1 : by_name(left, right);
}

/* A type's weight is its share of the live bytes plus its share of the allocated bytes. */
static void rank(GPtrArray *all)
{
	struct type_figures whole = {0};
	FOR_EACH (const struct type, type, all)
		add_figures(&whole, type->series.figures);
	FOR_EACH (struct type, type, all)
		type->weight = (type->series.figures.live_bytes / MAX(whole.live_bytes, 1) +
		                type->series.figures.born_bytes / MAX(whole.born_bytes, 1)) *
		               (type->is_chosen ? ADVANTAGE_OF_CHOSEN : 1);
	g_ptr_array_sort(all, heaviest_first);
}

void type_series_choose(struct type_series *types)
{
	struct type_figures *other = &types->other.figures;
	other->live = other->live_bytes = 0;
	rank(types->all);
	g_ptr_array_set_size(types->shown, 0);
	FOR_EACH (struct type, type, types->all) {
		type->is_chosen = types->shown->len < MOST_TYPE_SERIES;
		if (type->is_chosen)
			g_ptr_array_add(types->shown, &type->series);
		else
			add_figures(other,
			            (struct type_figures){type->newly_born, type->newly_born_bytes,
			                                  type->series.figures.live,
			                                  type->series.figures.live_bytes});
	}
	g_ptr_array_sort(types->shown, by_name);
	g_ptr_array_add(types->shown, &types->other);
}

const GPtrArray *type_series_shown(const struct type_series *types)
{
	return types->shown;
}
