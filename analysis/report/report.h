/*
 * A report groups a model's tallies into named rows, and holds the figures that all its views show.
 */
#ifndef GCLIFE_REPORT_H
#define GCLIFE_REPORT_H

#include "model/measure.h"
#include "symbols/symbols.h"

#include <stdio.h>

enum grouping { BY_TYPE, BY_SITE, BY_STACK, BY_THREAD, BY_PROCESS, BY_HOST, BY_TAG, GROUPINGS };
extern const char *const grouping_names[GROUPINGS];
/* Parses the value of --by. A null name means BY_TYPE. */
bool grouping_named(const char *name, enum grouping *grouping, GError **error);

struct row {
	char *name;             /* by stack it is empty: see row_full_name() */
	const char *plain_name; /* by type and by site: without the prefix that keeps it apart */
	uint32_t checksum;      /* of the source file that it names or that defines it; may be 0 */
	GPtrArray *types;       /* the known ones among its objects; by site and by stack */
	const char *function;   /* by site; may be empty */
	GPtrArray *sites;       /* by type, site and stack; those of one process stand together */
	GPtrArray *owners;      /* in the other groupings; may be null */
	struct tally tally;
};

/* The rules that produce findings are in findings/. */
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
	FINDING_NATIVE_GROWTH,
	FINDING_FINALIZER_BACKLOG,
	FINDING_UNRETURNED_MEMORY,
	FINDING_STACKS,
	FINDING_LARGE_ROOTS,
	FINDING_BLACK_LISTING,
	FINDING_LOCK_CONTENTION,
	FINDING_COLLECTION_DISABLED,
	FINDING_KINDS
};
extern const char *const finding_kind_names[FINDING_KINDS];

enum { MAX_EVIDENCE = 5 };

/* What a finding puts at stake, as a share of its process's heap, run, allocated bytes, resident
 * memory or open files. */
struct stake {
	enum whole {
		OF_HEAP,
		OF_RUN,
		OF_BYTES,
		OF_MEMORY,
		OF_DESCRIPTORS,
		OF_MARKING,
		WHOLES
	} whole;
	double share; /* from 0 to 1 */
};
extern const char *const whole_names[WHOLES];

/* Findings are ranked by their urgency, the highest first, and then by their cost. */
enum urgency {
	URGENCY_OF_DOUBT = -1, /* it may be no fault at all */
	URGENCY_OF_COST,
	URGENCY_OF_LEAK,       /* it will fill the heap in time */
	URGENCY_OF_CORRUPTION, /* it may crash the program */
};

struct finding {
	enum finding_kind kind;
	const char *name; /* of the type or the site; null for pauses and gc_time */
	int32_t pid;
	const char *host;
	GPtrArray *hosts; /* of all the processes that have this finding, in their order by name */
	enum urgency urgency;
	struct stake stake;
	double cost; /* a share of the heap or of the run; if it is 0, that of the stake counts */
	bool is_always_shown; /* however small its stake is */
	char *sentence, *command;
	const char *site, *holder, *waits_in; /* may be null */
	GPtrArray *folded; /* the names of the types that grow with it; may be null */
	struct evidence {
		const char *key; /* null after the last */
		double value;
	} evidence[MAX_EVIDENCE + 1];
};

struct pauses {
	uint64_t total, median, longest;
};

/* What is known about `total.peak_bytes`; see model/peak.h. */
struct report_peak {
	uint64_t at;        /* nanoseconds from the start, in the process with the highest peak */
	double at_most;     /* the sum for all the processes */
	bool may_be_missed; /* in some process */
};

/* A stretch of time, in a chart. */
struct column {
	uint64_t end; /* nanoseconds from the start */
	/* Bytes after the last collection, and the peak before collecting. */
	double live, uncollected;
};

enum { REPORT_COLUMNS = 64, REPORT_ROWS = 20 /* unless more are asked for */ };

struct report {
	const struct model *model;
	enum grouping grouping;
	struct symbols *symbols;
	enum measure order;
	GPtrArray *rows;                  /* sorted by `order`, the largest first */
	GPtrArray *other_rows[GROUPINGS]; /* see report_rows() */
	GPtrArray *findings;              /* null until findings_add() */
	struct tally total;
	uint64_t sample; /* not 0 if the figures are estimates */
	bool sizeless;   /* some objects come from events that have no sizes and no collections */
	uint64_t start, duration;
	uint64_t collections, peak_heap_size;
	uint64_t collector_ns;
	struct report_peak peak;
	struct pauses pauses;
	struct column columns[REPORT_COLUMNS];
	GArray *heap_parts; /* see heap_parts.h */
};

/* May add notes to the model. Returns null if the trace cannot be grouped that way. */
struct report *report_new(struct model *model, enum grouping grouping, symbols_unmangle *unmangle,
                          GError **error);
void report_sort(struct report *report, enum measure order);
void report_free(struct report *report);
/* Returns the rows of another grouping. They last as long as the report. */
const GPtrArray *report_rows(struct report *report, enum grouping grouping);

/* The JSON can be gigabytes, so it is written as it is made. Returns false if writing fails. */
bool report_json(const struct report *report, FILE *out);
/* These three return a new string. In the text, rows beyond `most_rows` are summed into one. */
char *report_text(const struct report *report, unsigned most_rows);
/* Returns the trace's problems and notes as lines, which is often an empty string. */
char *report_caveats(const struct report *report);
/* Returns the first lines of the text: the caveats and the totals. */
char *report_summary(const struct report *report);

#endif
