/* Folded stacks, for flame graph tools. The format has no escapes, so we spell characters out. */
#include "export.h"
#include "origins.h"
#include "text/text.h"

static char *line_of(const struct origin *origin, const struct report *report)
{
	g_autoptr(GArray) path = origin_path(origin, report, FRAMES_BY_FUNCTION);
	GString *line = g_string_new(NULL);
	for (unsigned i = 0; i < path->len; i++) {
		g_autoptr(GString) name = g_string_new(NULL);
		text_append_name(name, g_array_index(path, struct named_frame, i).function);
		g_string_replace(name, ";", "\\u003b", 0);
		g_string_append_printf(line, "%s%s", i ? ";" : "", name->str);
	}
	/* A name that ends in a number would read as a second count. */
	const char *space = strrchr(line->str, ' ');
	if (space && !space[1 + strspn(space + 1, "0123456789.")]) {
		const gssize at = space - line->str;
		g_string_insert(g_string_erase(line, at, 1), at, "\\u0020");
	}
	return g_string_free(line, FALSE);
}

static gboolean append_line(void *line, void *sum, void *out)
{
	g_string_append_printf(out, "%s %.0f\n", (char *)line, *(double *)sum);
	return FALSE;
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
	FOR_EACH (struct origin, origin, origins) {
		double value = measure_of(&origin->own.tally, exporter->measure);
		if (value <= 0)
			continue;
		char *line = line_of(origin, exporter->report);
		const double *sum = g_tree_lookup(sums, line);
		value += sum ? *sum : 0;
		g_tree_insert(sums, line, g_memdup2(&value, sizeof value));
	}
	g_tree_foreach(sums, append_line, out);
	if (!out->len && export_warning(exporter->report))
		g_string_printf(out, "%s 0\n", export_warning(exporter->report));
}

const struct format folded_format = {"folded", NULL, write_folded, NULL};
