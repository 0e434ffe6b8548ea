/*
 * The history of one process: each site's live objects after some of its collections. The moments
 * are spread over the whole run, both by time and by the bytes allocated. Their number is bounded,
 * so they are thinned as the run goes on, and the older ones more than the newer.
 */
#ifndef GCLIFE_MOMENTS_H
#define GCLIFE_MOMENTS_H

#include "live_counts.h"

struct kept_moment {
	struct summary_moment figures;
	GBytes *rows; /* as in an ENTRY_MOMENT */
};

struct moments {
	GArray *all; /* of struct kept_moment; the oldest is first */
	size_t bytes;
	uint64_t most_bytes; /* at the collections since the last moment */
};

void moments_start(struct moments *moments);
void moments_clear(struct moments *moments);
/* Call this whenever a collection has been settled. It keeps that collection if one is due. */
void moments_consider(struct moments *moments, const struct live_counts *counts);
/* Keeps the latest collection that is settled, whether or not a moment is due. */
void moments_keep(struct moments *moments, const struct live_counts *counts);
/* Returns a new array of the moments, which ends with the latest collection that is settled. */
GArray *moments_copy(const struct moments *moments, const struct live_counts *counts);

/* Appends the row with a group's site and its live objects. */
void moments_put_row(GByteArray *rows, const struct live_group *group);

#endif
