/* What the rules share. Each looks at one process at a time, because each has a heap of its own. */
#ifndef GCLIFE_FINDER_H
#define GCLIFE_FINDER_H

#include "report/report.h"
#include "text.h"

enum {
	MB = 1000 * 1000,
	LEAST_SAMPLES = 16, /* an estimate from fewer is not worth a finding */
};

struct finder {
	struct report *report;
	char *const *folders;
	GStringChunk *texts;
};

/* The sites of a row that are in one process. */
struct part {
	const struct row *row;
	const struct process *process;
	struct site **sites, **end;
};

typedef void part_rule(struct finder *finder, const struct part *part, void *data);

void finder_for_each_part(struct finder *finder, enum grouping grouping, part_rule *rule,
                          void *data);
void finder_add(struct finder *finder, const struct process *process, const char *sentence,
                struct finding finding);
/* From the start of the report. */
uint64_t finder_moment(const struct finder *finder, uint64_t time);

/* These texts last as long as the finder. The first frees what it is given. */
const char *finder_keep(struct finder *finder, GString *text);
G_GNUC_PRINTF(2, 3) const char *finder_phrase(struct finder *finder, const char *format, ...);
const char *finder_amount(struct finder *finder, struct figure figure);
const char *finder_bytes(struct finder *finder, double value);
const char *finder_shortened(struct finder *finder, const char *name);
const char *finder_site_and_type(struct finder *finder, const struct row *row);

/* Commands on the finder's folders, for a finding to own. `type` may be null. */
char *finder_command(const struct finder *finder, const char *start, const char *type);
/* A view that says more of where the part is made than the report does, or else the page. */
char *finder_callers_command(const struct finder *finder, const struct part *part);
char *finder_page_command(const struct finder *finder);

/* The rules, a file for each. */
void find_cycles(struct finder *finder);
void find_growth(struct finder *finder);
void find_costly_sites(struct finder *finder);
void find_peaks(struct finder *finder);
void find_pauses(struct finder *finder);

#endif
