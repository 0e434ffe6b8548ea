#include "export.h"

#include "history.h"
#include "spans.h"

const struct format *format_named(const char *name)
{
	static const struct format *const formats[] = {&csv_format, &folded_format, &html_format,
	                                               &perfetto_format, &pprof_format};
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (g_strcmp0(formats[i]->name, name) == 0)
			return formats[i];
	return NULL;
}

void export_clear(struct exporter *exporter)
{
	g_clear_pointer(&exporter->history, history_free);
	g_clear_pointer(&exporter->spans, spans_free);
	g_clear_pointer(&exporter->report, report_free);
	g_clear_pointer(&exporter->model, model_free);
}

const char *export_warning(const struct report *report)
{
	if (!model_is_complete(report->model))
		return report->sample ? "[INCOMPLETE, ESTIMATES]" : "[INCOMPLETE]";
	return report->sample ? "[ESTIMATES]" : NULL;
}

GStrv export_caveats(const struct report *report)
{
	g_autofree char *text = report_caveats(report);
	g_autoptr(GRegex) wrap = g_regex_new("\n +", 0, 0, NULL);
	g_autofree char *unwrapped = g_regex_replace_literal(wrap, text, -1, 0, " ", 0, NULL);
	return g_strsplit(g_strchomp(unwrapped), "\n", 0);
}
