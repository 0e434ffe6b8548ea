/* Folded stacks, for flame graph tools. The format has no escapes, so we spell characters out. */
#include "export.h"
#include "origins.h"
#include "text/text.h"

/* `spellings` remembers the results, by the addresses of the names. */
static const char *spelt(GHashTable *spellings, const char *name)
{
	char *known = g_hash_table_lookup(spellings, name);
	if (known)
		return known;
	GString *text = g_string_new(NULL);
	text_append_name(text, name);
	g_string_replace(text, ";", "\\u003b", 0);
	g_hash_table_insert(spellings, (void *)name, known = g_string_free(text, FALSE));
	return known;
}

static char *line_of(const struct origin *origin, const struct report *report,
                     GHashTable *spellings)
{
	g_autoptr(GArray) path = origin_path(origin, report, FRAMES_BY_FUNCTION);
	g_autoptr(GString) line = g_string_sized_new(1 << 10);
	for (unsigned i = 0; i < path->len; i++) {
		if (i)
			g_string_append_c(line, ';');
		g_string_append(line, spelt(spellings,
		                            g_array_index(path, struct named_frame, i).function));
	}
	/* A name that ends in a number would read as a second count. */
	const char *space = strrchr(line->str, ' ');
	if (space && !space[1 + strspn(space + 1, "0123456789.")]) {
		const gssize at = space - line->str;
		g_string_insert(g_string_erase(line, at, 1), at, "\\u0020");
	}
	return g_strdup(line->str);
}

static int by_text(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
	return strcmp(left, right);
}

/* Stacks that differ only in their lines fold into one. */
static void write_folded(struct exporter *exporter, GString *out)
{
	g_autoptr(GPtrArray) origins = origins_find(exporter->report);
	g_autoptr(GTree) sums = g_tree_new_full(by_text, NULL, g_free, g_free);
	g_autoptr(GHashTable) spellings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	FOR_EACH (struct origin, origin, origins) {
		double value = measure_of(&origin->own.tally, exporter->measure);
		if (value <= 0)
			continue;
		char *line = line_of(origin, exporter->report, spellings);
		const double *sum = g_tree_lookup(sums, line);
		value += sum ? *sum : 0;
		g_tree_insert(sums, line, g_memdup2(&value, sizeof value));
	}
	for (GTreeNode *node = g_tree_node_first(sums); node; node = g_tree_node_next(node)) {
		export_drain(exporter, out);
		g_string_append(out, g_tree_node_key(node));
		g_string_append_printf(out, " %.0f\n", *(double *)g_tree_node_value(node));
	}
	if (!g_tree_nnodes(sums) && export_warning(exporter->report))
		g_string_printf(out, "%s 0\n", export_warning(exporter->report));
}

static void prepare_folded(G_GNUC_UNUSED struct exporter *exporter, struct interests *interests)
{
	interests->stacks = true;
}

const struct format folded_format = {"folded", prepare_folded, write_folded, NULL};
