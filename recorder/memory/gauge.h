/*
 * Follows the resident memory of one running process, and decides when to take a sample.
 *
 * Reading the kernel's totals is cheap, so it is done often. Dividing the memory into parts takes
 * time for each page and each mapping. It is done only when the totals have changed, and only as
 * the budget allows. The kernel keeps the highest total, so no peak is lost between two samples.
 */
#ifndef GCLIFE_MEMORY_GAUGE_H
#define GCLIFE_MEMORY_GAUGE_H

#include "format/memory_sample.h"

#include <glib.h>
#include <stdbool.h>

/*
 * The processor time that the gauges of one thread may still spend on dividing memory. It grows by
 * a fixed share of the time that passes. Begin with all fields zero.
 */
struct memory_budget {
	int64_t credit_ns, updated_ns;
	uint64_t largest; /* the largest total that has been divided */
	/* For memory_budget_pause(). */
	int64_t spent_ns, thread_ns, pause_ms;
	bool has_seen_change;
};

/*
 * Returns how many milliseconds to wait before the gauges are read again. Call it after each round
 * of readings, from the same thread.
 */
int memory_budget_pause(struct memory_budget *budget);

/* If `is_late` is set, the process's earlier peak is not taken for one of the recording. */
struct memory_gauge *memory_gauge_new(pid_t pid, bool is_late);
/* Accepts null. */
void memory_gauge_free(struct memory_gauge *gauge);

/* These three return true if they have filled in the sample. */

/* Reads the totals, and takes a sample if one is due. */
bool memory_gauge_read(struct memory_gauge *gauge, struct memory_budget *budget,
                       struct memory_sample *sample);
/* Takes the sample that ends a recording. It fails only if the process is gone. */
bool memory_gauge_read_last(struct memory_gauge *gauge, struct memory_budget *budget,
                            struct memory_sample *sample);
/* Gives the latest reading if no sample has it. It is the last word on a process that is killed. */
bool memory_gauge_rest(const struct memory_gauge *gauge, struct memory_sample *sample);

/* Takes one sample of a process or a core file whose heap is known. Returns false on failure. */
struct image;
bool memory_sample_once(const struct image *image, const GArray *modules, GArray *heap,
                        struct memory_sample *sample);

#endif
