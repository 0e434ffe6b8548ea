/* Helpers that the formats share: warnings about an incomplete or sampled report, and output. */
#include "export.h"
#include "text/text.h"

const char *export_warning_for(bool is_partial, bool is_estimated)
{
	if (is_partial)
		return is_estimated ? "[INCOMPLETE, ESTIMATES]" : "[INCOMPLETE]";
	return is_estimated ? "[ESTIMATES]" : NULL;
}

const char *export_warning(const struct report *report)
{
	return export_warning_for(!model_is_complete(report->model), report->sample);
}

GStrv export_caveats(const struct report *report)
{
	const unsigned width = text_width();
	text_set_width(0); /* a file gets whole names, although the command runs on a terminal */
	g_autofree char *text = report_caveats(report);
	text_set_width(width);
	g_autoptr(GRegex) wrap = g_regex_new("\n +", 0, 0, NULL);
	g_autofree char *unwrapped = g_regex_replace_literal(wrap, text, -1, 0, " ", 0, NULL);
	return g_strsplit(g_strchomp(unwrapped), "\n", 0);
}

void export_drain(const struct exporter *exporter, GString *out)
{
	if (!exporter->file)
		return;
	(void)fwrite(out->str, 1, out->len, exporter->file);
	g_string_truncate(out, 0);
}
