/* The report's rows, for a spreadsheet. */
#include "export.h"
#include "report/rows.h"
#include "text/text.h"

/*
 * Returns whether a spreadsheet would read the name as a formula, a number or a date, even in
 * quotes.
 */
static bool would_be_evaluated(const char *name)
{
	const gunichar first = g_utf8_get_char(name);
	if (g_unichar_isalpha(first) || first == '_' || first == '/')
		return false;
	return !g_regex_match_simple("^(\\.\\.?/|\\([a-z])", name, 0, 0);
}

static void append_name(GString *out, const char *name)
{
	g_string_append(out, would_be_evaluated(name) ? "\"'" : "\"");
	/* CSV has a way to quote a line break, and none for other control characters. */
	g_auto(GStrv) lines = g_strsplit(name, "\n", 0);
	for (char **line = lines; *line; line++) {
		g_autoptr(GString) spelt = g_string_new(line == lines ? "" : "\n");
		text_append_name(spelt, *line);
		g_string_replace(spelt, "\"", "\"\"", 0);
		g_string_append(out, spelt->str);
	}
	g_string_append_c(out, '"');
}

static void append_figure(GString *out, const struct report *report, const struct row *row,
                          enum measure measure)
{
	g_string_append_c(out, ',');
	if (!report->sizeless || !measure_is_bytes(measure))
		g_string_append_printf(out, "%.0f", measure_of(&row->tally, measure));
}

/* Scripts may know the columns by their positions, so new columns go at the end. */
static void write_csv(struct exporter *exporter, GString *out)
{
	const struct report *report = exporter->report;
	g_string_append(out, "name");
	for (enum measure measure = 0; measure <= MEASURE_ALIVE_BYTES; measure++)
		g_string_append_printf(out, ",%s", measure_names[measure]);
	g_string_append(out, ",complete,estimated,peak_bytes\n");
	FOR_EACH (struct row, row, report->rows) {
		g_autofree char *name = row_full_name(report, row);
		export_drain(exporter, out);
		append_name(out, name);
		for (enum measure measure = 0; measure <= MEASURE_ALIVE_BYTES; measure++)
			append_figure(out, report, row, measure);
		g_string_append_printf(out, ",%s,%s",
		                       model_is_complete(report->model) ? "true" : "false",
		                       report->sample ? "true" : "false");
		append_figure(out, report, row, MEASURE_PEAK_BYTES);
		g_string_append_c(out, '\n');
	}
}

const struct format csv_format = {"csv", NULL, write_csv, NULL};
