/* One process whose objects the recorder counts. The ring's thread writes it, and others read it.
 */
#ifndef GCLIFE_COUNTED_H
#define GCLIFE_COUNTED_H

#include "moments.h"
#include "record_log.h"

struct counted {
	struct record_log *names; /* the records that give names, since the process's start */
	bool keeps_moments;

	GMutex lock; /* guards the next three */
	struct live_counts counts;
	struct moments moments;
	GArray *memory; /* see memory_history.h */

	GByteArray
	        *snapshot; /* the entries of the one that is arriving; only for the ring's thread */
};

struct counted *counted_new(uint64_t identity, struct record_log *names, bool keeps_moments);
struct counted *counted_ref(struct counted *process);
void counted_unref(void *process);

/*
 * Counts a record that was made at `time`. If that settles a collection, this returns true, and
 * fills `total` with a live_total record for that collection.
 */
bool counted_take(struct counted *process, const struct record *record, uint64_t time,
                  struct record *total);
/* Notes that the process has dropped records. */
void counted_lose(struct counted *process);
/* No record may follow. */
void counted_close(struct counted *process);
bool counted_is_closed(struct counted *process);

/* A copy of a process's counts, which needs no lock. */
struct counted_copy {
	int32_t pid;
	struct summary_head head;
	struct live_figures figures;
	GArray *groups;  /* of struct live_group */
	GPtrArray *tags; /* their names */
	GArray *moments; /* of struct kept_moment; null unless they were asked for */
	GArray *memory;  /* of struct memory_sample */
};

struct counted_copy counted_copy(struct counted *process, bool with_moments);
void counted_copy_clear(struct counted_copy *copy);

#endif
