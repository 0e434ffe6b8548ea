/* Files for people and for other tools. gclife-export(1) describes each format. */
#ifndef GCLIFE_EXPORT_H
#define GCLIFE_EXPORT_H

#include "model/measure.h"
#include "report/report.h"

struct exporter {
	char *const *folders;
	FILE *file;           /* for export_drain(); may be null */
	enum measure measure; /* folded */
	unsigned most_calls;  /* perfetto */

	/* Gathered while the trace is read, by the formats that need them. */
	struct history *history;
	struct spans *spans;

	struct model *model;
	struct report *report;
};

struct format {
	const char *name;
	/* Asks the reader for what the model lacks. May be null. */
	void (*prepare)(struct exporter *exporter, struct interests *interests);
	void (*write)(struct exporter *exporter, GString *out);
};

extern const struct format csv_format, folded_format, html_format, perfetto_format, pprof_format;

/* Null if there is none. */
const struct format *format_named(const char *name);
/* Moves what a format has made so far to the file, whose error flag tells how that went. */
void export_drain(const struct exporter *exporter, GString *out);

/* Frees what was gathered, the model and the report. */
void export_clear(struct exporter *exporter);

/* Such as "[INCOMPLETE]", for where a format has no room for sentences. Null for exact figures. */
const char *export_warning(const struct report *report);
/* The report's caveats, a line each. */
GStrv export_caveats(const struct report *report);

#endif
