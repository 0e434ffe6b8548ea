/* Writes a trace in other formats. gclife-export(1) describes each of them. */
#ifndef GCLIFE_EXPORT_H
#define GCLIFE_EXPORT_H

#include "heap/why.h"
#include "model/measure.h"
#include "report/report.h"

struct exporter {
	char *const *folders;
	FILE *file;               /* for export_drain(); may be null */
	enum measure measure;     /* for the format `folded` */
	unsigned most_calls;      /* for the format `perfetto` */
	struct why_choice choice; /* for the format `heapsnapshot` */

	/* Gathered while the trace is read, by the formats that need them. */
	struct history *history;
	struct spans *spans;
	struct tag_shares *tag_shares;

	struct model *model;
	struct report *report;
	struct why *why; /* of the chosen snapshot; may be null */
};

struct format {
	const char *name;
	/* Sets the interests that this format needs before the trace is read. May be null. */
	void (*prepare)(struct exporter *exporter, struct interests *interests);
	void (*write)(struct exporter *exporter, GString *out);
	/* Runs before the file is opened, and fails if the trace lacks what it needs. May be null.
	 */
	bool (*check)(struct exporter *exporter, GError **error);
};

extern const struct format csv_format, folded_format, heapsnapshot_format, html_format,
        perfetto_format, pprof_format;

/* Returns null if no format has that name. */
const struct format *format_named(const char *name);
/* Writes `out` to the exporter's file and empties it. The caller checks the file's error flag. */
void export_drain(const struct exporter *exporter, GString *out);

/* Frees what was gathered, the model and the report. */
void export_clear(struct exporter *exporter);

/* Returns a short label such as "[INCOMPLETE]", or null if the figures are exact. */
const char *export_warning(const struct report *report);
const char *export_warning_for(bool is_partial, bool is_estimated);
/* The report's caveats, a line each. */
GStrv export_caveats(const struct report *report);

#endif
