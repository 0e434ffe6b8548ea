/*
 * Counts one process's objects by site and tag, as its records pass through the recorder. The
 * memory grows with the sites and the live objects, but not with the length of the run.
 *
 * The reader's model counts the same things from a trace. It also keeps lifetimes and every
 * collection, which a recorder that runs for weeks cannot afford.
 */
#ifndef GCLIFE_LIVE_COUNTS_H
#define GCLIFE_LIVE_COUNTS_H

#include "format/record.h"
#include "format/summary_wire.h"
#include "live_figures.h"
#include "live_objects.h"
#include "model/trend.h"

#include <glib.h>

/* A process's tags beyond this many are counted as one. */
enum { LIVE_MOST_TAGS = 1000 };

struct amount {
	double objects, bytes;
};

/* The objects of one site and tag. The figures are scaled up if the objects were sampled. */
struct live_group {
	uint32_t site;
	uint16_t tag;  /* an index in `tags` */
	uint8_t lists; /* a bit for each enum live_list that the group is in */
	double born, bytes, died, freed;
	double present_bytes; /* born and not gone */
	struct amount left;   /* by the latest collection, as far as its deaths have been read */
	struct amount live;   /* after the latest collection that is settled */
	double peak_bytes;    /* `live` when the process had the most live bytes */
	double large_blocks, large_bytes;
	uint64_t largest;
	struct birth_span span;
};

/* A collection visits only the groups that have changed, which these lists hold. */
enum live_list { LIST_SINCE_COLLECTION, LIST_UNSETTLED, LIST_SINCE_PEAK, LIVE_LISTS };

struct live_counts {
	GArray *groups;  /* of struct live_group */
	GPtrArray *tags; /* their names; the first is empty */
	struct live_figures figures;
	struct summary_head head;
	/* The latest collection that is settled, and the bytes that it left. */
	struct summary_moment settled;
	double live_bytes;
	int32_t pid;

	/* The rest is private. */
	uint64_t sample;
	struct live_objects objects; /* each word is a detail_t with a group in place of a site */
	GArray *sites;               /* by id */
	GHashTable *tag_numbers, *tagged_groups;
	GArray *lists[LIVE_LISTS];
	struct summary_moment latest;
	bool latest_is_partial;
	double work, present_bytes, most_bytes, peak_bytes;
};

void live_counts_start(struct live_counts *counts, uint64_t identity);
void live_counts_clear(struct live_counts *counts);

/*
 * A collection is settled once all of its deaths have been read. Call this before
 * live_counts_take(). It returns true if the record shows that, and has then updated `settled` and
 * each group's `live`.
 */
bool live_counts_settle(struct live_counts *counts, const struct record *record);
/* Takes any record. `time` is when the record was made. */
void live_counts_take(struct live_counts *counts, const struct record *record, uint64_t time);
/* Forgets the single objects, and keeps the counts. No record may follow. */
void live_counts_close(struct live_counts *counts);

#endif
