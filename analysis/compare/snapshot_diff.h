/* Compares two snapshots of the heap, of one trace or of two. See gclife-diff(1). */
#ifndef GCLIFE_SNAPSHOT_DIFF_H
#define GCLIFE_SNAPSHOT_DIFF_H

#include "heap/holders.h"

struct snapshot_diff {
	const struct holders *before, *after;
	enum { COMPARE_HOLDERS, COMPARE_TYPES, COMPARE_SITES } rows;
};

/* The text has the `most_rows` rows that changed most, and the JSON has all. */
char *snapshot_diff_text(const struct snapshot_diff *diff, unsigned most_rows);
char *snapshot_diff_json(const struct snapshot_diff *diff);

#endif
