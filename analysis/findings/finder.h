/*
 * Helpers for the rules that produce findings. A rule looks at one process at a time, because each
 * process has its own heap.
 */
#ifndef GCLIFE_FINDER_H
#define GCLIFE_FINDER_H

#include "heap/snapshots.h"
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
/* Adds the finding, unless its stake is too small to act on. This takes its command and `folded`.
 */
void finder_add(struct finder *finder, const struct process *process, const char *sentence,
                struct finding finding);
void finding_free(void *data);

double finder_largest_heap(const struct process *process);
/* The heap is taken at its largest. The run leaves out the collections that gclife caused. */
struct stake finder_stake_in_heap(const struct process *process, double bytes);
struct stake finder_stake_in_run(const struct process *process, double nanoseconds);
struct stake finder_stake_in_bytes(const struct process *process, double bytes);
/* Resident memory is taken at its peak, without gclife's own part. */
struct stake finder_stake_in_memory(const struct process *process, double bytes);
/* Returns a text such as `12% of the heap`. */
const char *finder_stake_text(struct finder *finder, struct stake stake);

/* Some of a process's collections. gclife's last collection, at the exit, is never among them. */
struct collecting {
	unsigned count;
	double ns;
};

/* Who caused a collection. These are bits. */
enum { BY_ALLOCATION = 1, BY_PROGRAM = 2, BY_GCLIFE = 4 };
unsigned finder_cause(const struct collection *collection);
struct collecting finder_collecting(const struct process *process, unsigned causes);
double finder_run_ns(const struct process *process);
/* Returns the share of the run spent in collections that allocating these bytes caused. */
double finder_share_for_allocating(const struct process *process, double bytes);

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
/* Returns a text such as `1 block` or `2,000 blocks`, for an exact count. */
const char *finder_counted(struct finder *finder, double count, const char *noun);
const char *finder_site_and_type(struct finder *finder, const struct row *row);

/* Returns the advice for the language in which the site is written. */
const char *finder_cure(const struct site *site, enum cure cure);
/* The same for the language of a process. */
const char *finder_process_cure(const struct process *process, enum cure cure);
/* Puts a variable's name in place of each $ in a cure. */
const char *finder_cure_for(struct finder *finder, const char *cure, const char *variable);

/* These return a new string with a gclife command on the finder's folders. `type` may be null. */
char *finder_command(const struct finder *finder, const char *start, const char *type);
/* Suggests `why` on a process. Without a snapshot, `why` reads the one with most of the type. */
char *finder_why_command(const struct finder *finder, const struct process *process,
                         const struct snapshot *snapshot, const char *type);
/*
 * Suggests `why` on the snapshot that best shows the heap at a time, when `live_bytes` were alive.
 * Returns null if no snapshot is like that moment.
 */
char *finder_moment_command(const struct finder *finder, const struct process *process,
                            uint64_t time, double live_bytes, const char *type);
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
void find_native_growth(struct finder *finder);
void find_finalizer_backlogs(struct finder *finder);
void find_unreturned_memory(struct finder *finder);
void find_stacks(struct finder *finder);
void find_large_roots(struct finder *finder);
void find_black_listing(struct finder *finder);
void find_lock_contention(struct finder *finder);
void find_disabled_collection(struct finder *finder);

#endif
