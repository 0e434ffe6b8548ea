/*
 * Finds the moment at which a process had the most live bytes, and what each site, thread and tag
 * had live then. Live bytes are known only after a full collection and in a snapshot, so the peak
 * is the highest of those moments.
 */
#ifndef GCLIFE_PEAK_H
#define GCLIFE_PEAK_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct process;

/* What one whole snapshot found alive. The figures are scaled up if the objects were sampled. */
struct live_count {
	uint64_t time;
	uint64_t next_id;   /* of the first object that was born after it */
	double bytes;       /* of all the sites, even those that --focus leaves out */
	GPtrArray *sites;   /* of struct site */
	GArray *site_bytes; /* a double for each of `sites` */
};

struct peak {
	uint64_t time; /* 0 if the live bytes were never measured */
	double bytes;  /* of all the sites, even those that --focus leaves out */
	/* The most bytes that were born and not yet found dead. The true peak is not above this. */
	double at_most;
	/* Sites that several threads or tags use were divided among them by an estimate. */
	bool is_apportioned;
};

/* Adds a copy to process->live_counts. This sums `bytes`, and takes a reference to both arrays. */
void peak_add_count(struct process *process, struct live_count count);
/* Sets process->peak and the `peak_bytes` of every tally. Call it when the trace has been read. */
void peak_close(struct process *process);
/* Returns true if the process allocated so much between measurements that a peak may be missed. */
bool peak_may_be_missed(const struct process *process);

#endif
