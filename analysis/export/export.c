#include "export.h"

#include "history.h"
#include "spans.h"
#include "tag_shares.h"

const struct format *format_named(const char *name)
{
	static const struct format *const formats[] = {&csv_format,          &folded_format,
	                                               &heapsnapshot_format, &html_format,
	                                               &perfetto_format,     &pprof_format};
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (g_strcmp0(formats[i]->name, name) == 0)
			return formats[i];
	return NULL;
}

void export_clear(struct exporter *exporter)
{
	g_clear_pointer(&exporter->history, history_free);
	g_clear_pointer(&exporter->spans, spans_free);
	g_clear_pointer(&exporter->tag_shares, tag_shares_free);
	g_clear_pointer(&exporter->why, why_free);
	g_clear_pointer(&exporter->report, report_free);
	g_clear_pointer(&exporter->model, model_free);
}
