/*
 * What the recorder's summary says about a process whose first events have been overwritten, as
 * with --rotate and --flight. It replaces the counts that the remaining events give, which would
 * lack every older object. Lifetimes, threads and single collections stay those of the events.
 */
#ifndef GCLIFE_SUMMARIES_H
#define GCLIFE_SUMMARIES_H

#include "format/summary_wire.h"
#include "model.h"

/* All times here are those of the model, since 1970. */

struct site_amount {
	struct site *site;
	double objects, bytes;
};

struct past_moment {
	struct summary_moment figures;
	GArray *live;         /* of struct site_amount */
	double live_bytes;    /* of all the sites */
	double counted_bytes; /* without those that --focus leaves out; set by summaries_book() */
};

struct site_totals {
	struct site *site;
	const char *tag;
	struct summary_totals totals;
};

struct summaries {
	struct summary_head head;
	GArray *moments;           /* of struct past_moment, from the whole run */
	GArray *totals;            /* of struct site_totals */
	GHashTable *bytes_by_site; /* a double for each moment; filled by summaries_book() */
};

/* Makes process->summaries. */
void summaries_begin(struct process *process, const struct summary_head *head);
/* Replaces the process's tallies and its peak. Call this after population_close(). */
void summaries_book(struct process *process);
struct tally summaries_tally(const struct process *process, const struct summary_totals *totals);

/* Returns when the process began. Its `first_time` is that of its first remaining event. */
uint64_t process_start_time(const struct process *process);
/* Whether the trace has objects of the process die or live on without knowing of their births. */
bool process_lacks_earlier_births(const struct process *process);

/* Returns the live bytes at the latest moment by that time. The process must have summaries. */
double summaries_site_bytes_by(const struct site *site, uint64_t time);

struct live_range {
	double live; /* after the latest collection */
	double most; /* that were born and not yet found dead */
};

/* Returns the bytes of a process with summaries in the time from `from` up to `to`. */
struct live_range summaries_bytes_between(const struct process *process, uint64_t from,
                                          uint64_t to);

#endif
