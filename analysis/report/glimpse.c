#include "glimpse.h"

#include "heap/answer.h"
#include "memory.h"
#include "model/found.h"
#include "text/text.h"

enum { FAILURE, PROBLEMS, PAUSE, TYPES, SAMPLE };
enum { TYPES_WITH_HOLDERS = 200 };

GVariant *glimpse_of(const struct holders *holders)
{
	const struct model *model = holders->why->model;
	const struct process *process = model->processes->pdata[0];
	g_autoptr(GArray) types = holders_types(holders, false);
	GVariantBuilder rows = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(sstt)"));
	for (unsigned i = 0; i < types->len; i++) {
		const struct amount type = g_array_index(types, struct amount, i);
		g_autoptr(GString) names = g_string_new(NULL);
		if (i < TYPES_WITH_HOLDERS)
			holders_append_of_type(names, holders, type);
		g_variant_builder_add(&rows, "(sstt)", type.name, names->str, type.objects,
		                      type.bytes);
	}
	return g_variant_new(
	        "(s@asta(sstt)@ay)", "",
	        g_variant_new_strv((const char *const *)model->problems->pdata,
	                           model->problems->len),
	        process->found->survey.pause, &rows,
	        g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE,
	                                  process->resident ? &process->resident->latest : NULL,
	                                  process->resident ? sizeof(struct memory_sample) : 0, 1));
}

GVariant *glimpse_of_failure(const char *message)
{
	g_autofree char *valid = g_utf8_make_valid(message, -1);
	return g_variant_new(GLIMPSE_TYPE, valid, NULL, UINT64_C(0), NULL, NULL);
}

const char *glimpse_failure(GVariant *glimpse)
{
	const char *message;
	g_variant_get_child(glimpse, FAILURE, "&s", &message);
	return *message ? message : NULL;
}

uint64_t glimpse_pause(GVariant *glimpse)
{
	uint64_t pause;
	g_variant_get_child(glimpse, PAUSE, "t", &pause);
	return pause;
}

GArray *glimpse_types(GVariant *glimpse)
{
	GArray *types = g_array_new(FALSE, FALSE, sizeof(struct glimpsed_type));
	g_autoptr(GVariantIter) rows = NULL;
	g_variant_get_child(glimpse, TYPES, "a(sstt)", &rows);
	for (struct glimpsed_type type; g_variant_iter_next(
	             rows, "(&s&stt)", &type.name, &type.holders, &type.objects, &type.bytes);)
		g_array_append_val(types, type);
	return types;
}

bool glimpse_has_problems(GVariant *glimpse)
{
	g_autoptr(GVariant) problems = g_variant_get_child_value(glimpse, PROBLEMS);
	return g_variant_n_children(problems) > 0;
}

void glimpse_append_problems(GString *text, GVariant *glimpse)
{
	g_autoptr(GVariantIter) problems = NULL;
	g_variant_get_child(glimpse, PROBLEMS, "as", &problems);
	for (const char *problem; g_variant_iter_next(problems, "&s", &problem);)
		text_append_paragraph(text, "INCOMPLETE: ", problem);
}

void glimpse_append_memory(GString *text, GVariant *glimpse)
{
	g_autoptr(GVariant) bytes = g_variant_get_child_value(glimpse, SAMPLE);
	struct memory_sample sample;
	if (g_variant_get_size(bytes) != sizeof sample)
		return;
	g_variant_store(bytes, &sample);
	memory_append_sample(text, &sample);
}

static void add_row(struct table *table, const struct glimpsed_type *type, double before)
{
	const double change = (double)type->bytes - before;
	g_autofree char *signed_change = g_strconcat(change > 0   ? "+"
	                                             : change < 0 ? "-"
	                                                          : "",
	                                             text_bytes(ABS(change)).text, NULL);
	g_autoptr(GString) label = g_string_new(NULL);
	text_append_name(label, type->name);
	g_string_append_printf(label, "%s%s", *type->holders ? ", held by " : "", type->holders);
	table_add(table, text_count((double)type->objects).text);
	table_add(table, text_bytes((double)type->bytes).text);
	table_add(table, signed_change);
	table_add(table, label->str);
}

void glimpse_append_table(GString *text, GVariant *latest, GVariant *first, unsigned most_rows)
{
	g_autoptr(GArray) types = glimpse_types(latest), earlier = glimpse_types(first);
	g_autoptr(GHashTable) before = g_hash_table_new(g_str_hash, g_str_equal);
	struct table table =
	        table_new((const char *[]){"live", "live bytes", "change", "type", NULL});
	const unsigned shown = types->len <= most_rows ? types->len : most_rows - 1;
	struct glimpsed_type rest = {"(all)", "", 0, 0};
	double rest_before = 0;
	table.is_compact = true;
	FOR_EACH_ITEM (const struct glimpsed_type, type, earlier) {
		g_hash_table_insert(before, (void *)type->name, GSIZE_TO_POINTER(type->bytes));
		rest_before += (double)type->bytes;
	}
	FOR_EACH_ITEM (const struct glimpsed_type, type, types) {
		rest.objects += type->objects;
		rest.bytes += type->bytes;
	}
	add_row(&table, &rest, rest_before);
	for (unsigned i = 0; i < shown; i++) {
		const struct glimpsed_type *type = &g_array_index(types, struct glimpsed_type, i);
		const double had =
		        (double)GPOINTER_TO_SIZE(g_hash_table_lookup(before, type->name));
		add_row(&table, type, had);
		rest.objects -= type->objects;
		rest.bytes -= type->bytes;
		rest_before -= had;
	}
	g_autofree char *others = g_strdup_printf("(%u more)", types->len - shown);
	rest.name = others;
	if (shown < types->len)
		add_row(&table, &rest, rest_before);
	table_finish(&table, text);
}
