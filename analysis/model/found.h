/*
 * The objects that snapshots from outside the process found alive, and whose births are not in the
 * trace. In the trace of `gclife snapshot` those are all objects. After `gclife attach` they are
 * the ones that are older than the recording. The latest snapshot gives their counts.
 */
#ifndef GCLIFE_FOUND_H
#define GCLIFE_FOUND_H

#include "model.h"

#define FOUND_PLACE "(site not recorded)"

/* What a snapshot found libgc's heap to be. All objects count with the size of their slots here. */
struct heap_survey {
	uint64_t time, pause;
	uint64_t heap_size, unmapped_bytes;
	uint64_t live_bytes, libgc_bytes, garbage_bytes;
};

struct found_objects {
	struct site *site; /* one for each type */
	uint64_t objects, bytes;
};

struct found {
	bool is_alone;    /* the trace has no records from within the process */
	bool is_arriving; /* a snapshot has begun, and not ended */
	uint32_t doubts;  /* enum wire_doubt, of all the snapshots */
	bool has_survey, has_counts;
	struct heap_survey survey;
	GArray *latest, *arriving; /* struct found_objects */
	GHashTable *sites_by_name, *arriving_by_id;
	unsigned countings;      /* how many snapshots have had counts */
	GHashTable *first_bytes; /* maps a site to its bytes in the first of those */
};

/* What a snapshot says of one type. The texts come from model_text(). */
struct found_type {
	const char *type, *host;
	bool is_scanned, is_nameless;
};

/* Begins a snapshot, and makes process->found if there is none. */
void found_begin(struct process *process);
void found_add(struct process *process, uint32_t id, const struct found_type *kind,
               uint64_t objects, uint64_t bytes);
/* Returns the site for a type's id in the snapshot that is arriving, or null. */
struct site *found_site(const struct process *process, uint64_t id);
/*
 * Returns false if the snapshot's types do not add up to `objects`. Unless `counts` is set, the
 * snapshot has left such objects out, so the counts of the one before it still stand.
 */
bool found_end(struct process *process, struct heap_survey survey, uint64_t objects, bool counts);
/* Accepts null. */
void found_free(struct found *found);

/* Puts the latest counts in the tallies. Their births belong to the thread 0. */
void found_book(struct process *process);
/* Returns the bytes of the latest snapshot's objects, but for those that --focus leaves out. */
double found_bytes(const struct process *process);
/* Returns the bytes of a site's objects in the first snapshot that counted them. */
double found_first_bytes(const struct site *site);
/* Whether the process had objects before the recording began, and no snapshot has counted them. */
bool process_lacks_older_objects(const struct process *process);
/* Whether no process has records from within, so that nothing is known of births and deaths. */
bool model_is_only_snapshots(const struct model *model);

#endif
