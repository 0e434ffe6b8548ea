/* A model's tallies grouped into named rows, with the figures that every view of it shows. */
#ifndef GCLIFE_REPORT_H
#define GCLIFE_REPORT_H

#include "model/measure.h"
#include "symbols/symbols.h"

#include <stdio.h>

enum grouping { BY_TYPE, BY_SITE, BY_STACK, BY_THREAD, BY_PROCESS, BY_HOST, BY_TAG, GROUPINGS };
extern const char *const grouping_names[GROUPINGS];
/* Takes the value of --by. Null is for the type. */
bool grouping_named(const char *name, enum grouping *grouping, GError **error);

struct row {
	char *name;             /* by stack, only a key: see row_full_name() */
	const char *plain_name; /* by type and by site: without the prefix that keeps it apart */
	uint32_t checksum;      /* of the source file that it names or that defines it; may be 0 */
	GPtrArray *types;       /* the known ones among its objects; by site and by stack */
	const char *function;   /* by site; may be empty */
	GPtrArray *sites;       /* by type, site and stack; those of one process stand together */
	GPtrArray *owners;      /* in the other groupings; may be null */
	struct tally tally;
};

/* findings/ has the rules. */
enum finding_kind {
	FINDING_FINALIZER_CYCLE,
	FINDING_GROWTH,
	FINDING_LARGE_BLOCKS,
	FINDING_PEAK,
	FINDING_PAUSES,
	FINDING_CHURN,
	FINDING_FRAGMENTATION,
	FINDING_SCANNED_DATA,
	FINDING_GC_TIME,
	FINDING_HIDDEN_POINTER,
	FINDING_KINDS
};
extern const char *const finding_kind_names[FINDING_KINDS];

enum { MAX_EVIDENCE = 5 };

struct finding {
	enum finding_kind kind;
	const char *name; /* of the type or the site; null for pauses and gc_time */
	int32_t pid;
	double weight; /* what it costs, as a share of the heap or of the run; see finder.h */
	char *sentence, *command;
	const char *site, *holder; /* may be null */
	GPtrArray *folded;         /* the names of the types that grow with it; may be null */
	struct evidence {
		const char *key; /* null after the last */
		double value;
	} evidence[MAX_EVIDENCE + 1];
};

struct pauses {
	uint64_t total, median, longest;
};

/* A stretch of time, in a chart. */
struct column {
	uint64_t end;             /* nanoseconds from the start */
	double live, uncollected; /* bytes: left by the last collection, and at their peak */
};

enum { REPORT_COLUMNS = 64, REPORT_ROWS = 20 /* unless more are asked for */ };

struct report {
	const struct model *model;
	enum grouping grouping;
	struct symbols *symbols;
	enum measure order;
	GPtrArray *rows;                  /* with most of that first */
	GPtrArray *other_rows[GROUPINGS]; /* see report_rows() */
	GPtrArray *findings;              /* null until findings_add() */
	struct tally total;
	uint64_t sample; /* not 0 if the figures are estimates */
	bool sizeless;   /* some objects come from events that have no sizes and no collections */
	uint64_t start, duration;
	uint64_t collections, peak_heap_size;
	struct pauses pauses;
	struct column columns[REPORT_COLUMNS];
	GArray *heap_parts; /* see heap_parts.h */
};

/* It may add to the model's notes. Null if the trace cannot be grouped that way. */
struct report *report_new(struct model *model, enum grouping grouping, symbols_unmangle *unmangle,
                          GError **error);
void report_sort(struct report *report, enum measure order);
void report_free(struct report *report);
/* The same objects in another grouping, which lasts as long as the report. */
const GPtrArray *report_rows(struct report *report, enum grouping grouping);

/* The views. The JSON can be gigabytes, so it is written as it is made; false if that fails. */
bool report_json(const struct report *report, FILE *out);
/* Free these with g_free(). */
/* Rows beyond `most_rows` are summed into one. */
char *report_text(const struct report *report, unsigned most_rows);
/* What is wrong with the trace or qualifies its figures, as lines; often none. */
char *report_caveats(const struct report *report);
/* The first lines of the text: what is wrong with the trace, and the totals. */
char *report_summary(const struct report *report);

#endif
