/* The ledger's arrays. Only the ledger*.c files and view.c include this header. */
#ifndef GCLIFE_LEDGER_TABLE_H
#define GCLIFE_LEDGER_TABLE_H

#include "base/memory.h"
#include "format/runtime_view.h"
#include "ledger.h"
#include "libgc/marks.h"

/*
 * An old entry stores the low 16 bits of its id. An entry becomes old when it survives a sweep, or
 * when the ids that follow it have many gaps.
 */
typedef uint16_t low_id;
enum { STRETCH_IDS = UINT16_MAX + 1 };

struct ledger {
	struct region entries, details;
	struct region low_ids, places; /* for old entries only; `places` locates their marks */
	struct region stretches;
	size_t count, holes, stretch_count;
	size_t old;        /* the number of old entries, which come first */
	uint64_t young_id; /* the id at position `old`; later entries count up from it */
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
/* Records that the old entries added since the last call, up to `end`, share this `high_id`. */
void ledger_end_stretch(uint64_t high_id, size_t end);
/* Ends a sweep: the first `count` entries become the old ones, and the rest are dropped. */
void ledger_settle(size_t count);

#endif
