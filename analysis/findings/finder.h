/*
 * Helpers for the rules that produce findings. A rule looks at one process at a time, because each
 * process has its own heap.
 */
#ifndef GCLIFE_FINDER_H
#define GCLIFE_FINDER_H

#include "languages/languages.h"
#include "report/report.h"
#include "text/text.h"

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
/*
 * Findings are ranked by weight, which is normally a share of the heap or of the run. A leak will
 * fill the heap in time, and a pointer to a dead object may crash the program, so these constants
 * are added to rank them above any share.
 */
enum { WEIGHT_OF_LEAK = 1, WEIGHT_OF_CORRUPTION = 3 };
double finder_share_of_heap(const struct finder *finder, double bytes);
double finder_share_of_run(const struct finder *finder, double nanoseconds);
/* Returns the share of the run spent in collections that allocating these bytes caused. */
double finder_share_for_allocating(const struct finder *finder, const struct process *process,
                                   double bytes);

struct portion {
	const char *name;
	double amount;
};

/* Adds to a name's amount, creating the table if it is null. Names come from model_text(). */
void portions_add(GHashTable **portions, const char *name, double amount);
/*
 * Frees the table, and returns its largest entries as in `a (60%), b (25%), c (9%)`, or an empty
 * text. If `largest` is not null, it receives the first entry, or zeros.
 */
const char *finder_portions(struct finder *finder, GHashTable *portions, struct portion *largest);

/* Converts a time to nanoseconds from the start of the report. */
uint64_t finder_moment(const struct finder *finder, uint64_t time);

/* These return texts that last as long as the finder. finder_keep() frees its argument. */
const char *finder_keep(struct finder *finder, GString *text);
G_GNUC_PRINTF(2, 3) const char *finder_phrase(struct finder *finder, const char *format, ...);
const char *finder_amount(struct finder *finder, struct figure figure);
const char *finder_bytes(struct finder *finder, double value);
const char *finder_shortened(struct finder *finder, const char *name);
const char *finder_site_and_type(struct finder *finder, const struct row *row);

/* Returns the advice for the language in which the site is written. */
const char *finder_cure(const struct site *site, enum cure cure);

/* These return a new string with a gclife command on the finder's folders. `type` may be null. */
char *finder_command(const struct finder *finder, const char *start, const char *type);
/* Suggests a report that shows the part's callers or lines, or else the HTML page. */
char *finder_callers_command(const struct finder *finder, const struct part *part);
char *finder_page_command(const struct finder *finder);

/* The rules, a file for each. */
void find_finalizer_cycles(struct finder *finder);
void find_growth(struct finder *finder);
void find_costly_sites(struct finder *finder);
void find_peaks(struct finder *finder);
void find_pauses(struct finder *finder);
void find_fragmentation(struct finder *finder);
void find_marking_costs(struct finder *finder);
void find_hidden_pointers(struct finder *finder);

#endif
