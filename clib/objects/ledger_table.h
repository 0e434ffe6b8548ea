/* The ledger's arrays, for its own files. */
#ifndef GCLIFE_LEDGER_TABLE_H
#define GCLIFE_LEDGER_TABLE_H

#include "base/memory.h"
#include "ledger.h"
#include "libgc/marks.h"

/* Old entries whose ids differ only in their low bits. */
typedef uint16_t low_id;
enum { STRETCH_IDS = UINT16_MAX + 1 };

struct stretch {
	uint64_t high_id;
	size_t end;
};

struct ledger {
	struct region entries, details;
	struct region low_ids, places; /* of the old entries */
	struct region stretches;
	size_t count, holes, stretch_count;
	size_t old;        /* the entries before this have outlived a sweep */
	uint64_t young_id; /* the id of entry `old` */
	bool keep_details;
};

extern HIDDEN struct ledger ledger;

static inline uintptr_t *entries(void)
{
	return ledger.entries.start;
}

static inline low_id *low_ids(void)
{
	return ledger.low_ids.start;
}

static inline marks_place *places(void)
{
	return ledger.places.start;
}

static inline struct stretch *stretches(void)
{
	return ledger.stretches.start;
}

static inline detail_t *detail_at(size_t position)
{
	return ledger.keep_details ? (detail_t *)ledger.details.start + position : NULL;
}

uint64_t ledger_id_at(size_t position);
/* The first `count` entries become the old ones, and there are no others. */
void ledger_settle(size_t count);

#endif
