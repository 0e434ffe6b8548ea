#include "page_rows.h"

#include "history.h"
#include "names/names.h"
#include "origins.h"
#include "page.h"

enum { LIST_BUDGET = 1200 * 1000 }; /* bytes */

struct writer {
	struct report *report;
	unsigned bins, types_listed;
	GHashTable *frame_numbers, *type_numbers; /* by name, from 1 */
	struct generation generations[HISTORY_BINS];
};

/* For each bin with births: its number, and the measures. */
static json_t *cells_json(const struct writer *writer)
{
	json_t *cells = json_array();
	for (unsigned bin = 0; bin < writer->bins; bin++) {
		const double *measures = writer->generations[bin].measures;
		if (measures[MEASURE_BORN] <= 0)
			continue;
		page_add_number(cells, bin);
		for (enum measure measure = MEASURE_DIED; measure <= MEASURE_ALIVE_BYTES; measure++)
			page_add_number(cells, measures[measure]);
	}
	return cells;
}

/* Triples of a bin, a bucket of time and a count. */
static json_t *lifetimes_json(const struct writer *writer, bool of_alive)
{
	json_t *triples = json_array();
	for (unsigned bin = 0; bin < writer->bins; bin++) {
		const struct generation *generation = &writer->generations[bin];
		const double *counts = of_alive ? generation->ages : generation->lifetimes;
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

static void describe_type(struct writer *writer, const struct row *row, json_t *object)
{
	json_object_set_new(object, "name", page_text(row->name));
	g_hash_table_insert(writer->type_numbers, g_strdup(row->name),
	                    GUINT_TO_POINTER(g_hash_table_size(writer->type_numbers) + 1));
	json_object_set_new(object, "lifetimes", lifetimes_json(writer, false));
	json_object_set_new(object, "ages", lifetimes_json(writer, true));
}

static void describe_site(struct writer *writer, const struct row *row, json_t *object)
{
	json_object_set_new(object, "name", page_text(row->name));
	if (!row->types)
		return;
	json_object_set_new(object, "function", page_text(row->function));
	json_t *types = json_array();
	FOR_EACH (const char, type, row->types) {
		const unsigned number =
		        GPOINTER_TO_UINT(g_hash_table_lookup(writer->type_numbers, type));
		if (number && number <= writer->types_listed)
			page_add_number(types, number - 1);
	}
	json_object_set_new(object, "types", types);
	json_object_set_new(object, "type_count", json_integer(row->types->len));
}

/* A frame is written as its name the first time, and as its number after that. */
static json_t *frame_json(struct writer *writer, const char *name)
{
	const size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(writer->frame_numbers, name));
	if (number)
		return json_integer((json_int_t)number - 1);
	g_hash_table_insert(writer->frame_numbers, g_strdup(name),
	                    GSIZE_TO_POINTER(g_hash_table_size(writer->frame_numbers) + 1));
	return page_text(name);
}

static void describe_origin(struct writer *writer, const struct row *row, json_t *object)
{
	if (row->name) { /* the sum of the rest */
		json_object_set_new(object, "path", json_pack("[s]", row->name));
		return;
	}
	const struct origin *origin =
	        (const void *)((const char *)row - offsetof(struct origin, own));
	g_autoptr(GArray) path = origin_path(origin, writer->report, FRAMES_BY_LABEL);
	json_t *frames = json_array();
	FOR_EACH_ITEM (const struct named_frame, frame, path)
		json_array_append_new(frames, frame_json(writer, frame->label));
	json_object_set_new(object, "path", frames);
}

typedef void describer(struct writer *writer, const struct row *row, json_t *object);

static json_t *row_json(struct writer *writer, const struct row *row, describer *describe)
{
	memset(writer->generations, 0, sizeof writer->generations);
	history_add_generations(row->sites, writer->generations);
	json_t *object = json_pack("{so}", "cells", cells_json(writer));
	describe(writer, row, object);
	return object;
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

static int most_important_first(const void *left, const void *right, void *total)
{
	const double a = importance(*(struct row *const *)left, total),
	             b = importance(*(struct row *const *)right, total);
	return (a < b) - (a > b);
}

static json_t *rest_json(struct writer *writer, const GPtrArray *rows, unsigned first,
                         describer *describe)
{
	g_autofree char *name = g_strdup_printf("(%u more)", rows->len - first);
	g_autoptr(GPtrArray) sites = g_ptr_array_new();
	for (unsigned i = first; i < rows->len; i++)
		g_ptr_array_extend(sites, ((struct row *)rows->pdata[i])->sites, NULL, NULL);
	json_t *object = row_json(writer, &(struct row){.name = name, .sites = sites}, describe);
	json_object_set_new(object, "rest", json_true());
	return object;
}

static json_t *list_json(struct writer *writer, const GPtrArray *all, describer *describe)
{
	g_autoptr(GPtrArray) rows = g_ptr_array_new();
	g_ptr_array_extend(rows, (GPtrArray *)all, NULL, NULL);
	g_ptr_array_sort_with_data(rows, most_important_first, &writer->report->total);
	json_t *list = json_array();
	size_t budget = LIST_BUDGET;
	unsigned kept = 0;
	while (kept < rows->len &&
	       page_append(list, row_json(writer, rows->pdata[kept], describe), &budget))
		kept++;
	if (kept < rows->len)
		json_array_append_new(list, rest_json(writer, rows, kept, describe));
	return list;
}

static json_t *origins_json(struct writer *writer)
{
	g_autoptr(GPtrArray) origins = origins_find(writer->report), rows = g_ptr_array_new();
	FOR_EACH (struct origin, origin, origins)
		g_ptr_array_add(rows, &origin->own);
	return list_json(writer, rows, describe_origin);
}

void page_rows_add(json_t *data, struct report *report, unsigned bins)
{
	g_autoptr(GHashTable)
	        frame_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	        type_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree struct writer *writer = g_new0(struct writer, 1);
	writer->report = report;
	writer->bins = bins;
	writer->frame_numbers = frame_numbers;
	writer->type_numbers = type_numbers;
	json_t *types = list_json(writer, report_rows(report, BY_TYPE), describe_type);
	const size_t listed = json_array_size(types);
	writer->types_listed = (unsigned)listed -
	                       (json_object_get(json_array_get(types, listed - 1), "rest") != NULL);
	json_object_set_new(data, "types", types);
	json_object_set_new(data, "sites",
	                    list_json(writer, report_rows(report, BY_SITE), describe_site));
	json_object_set_new(data, "origins", origins_json(writer));
}
