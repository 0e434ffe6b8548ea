/*
 * The ledger lists the objects that have been born and are not yet known to be gone, sorted by id.
 * Every function needs the records lock.
 *
 * The ledger is a set of parallel arrays, so that a run pays only for what it uses. Each object
 * takes 8 bytes for its address. An object that has survived a sweep takes 6 more, for its id and
 * the location of its mark; the id of a younger object follows from its position. The site and size
 * take 8 bytes, and are kept only if a feature such as plain events or snapshots needs them. An
 * index by address takes 6 to 8 bytes, and is built only once objects are looked up, as by
 * GC_free().
 */
#ifndef GCLIFE_LEDGER_H
#define GCLIFE_LEDGER_H

#include "base/runtime.h"
#include "format/record.h"

/* An entry is an object's address, with these flags in its low bits. */
enum ledger_flag {
	LEDGER_MOVING = 1,    /* in GC_realloc(), which may already have reused the address */
	LEDGER_UNREACHED = 2, /* the last collection found the object unreachable */
	LEDGER_WATCHED = 4,   /* the object has gclife's finalizer */
	LEDGER_KEPT = 8,      /* the object's disclaim procedure has kept it */
	LEDGER_FLAGS = 15,
	/* The value of a whole entry whose object is reclaimed, but not yet reported as dead. */
	LEDGER_RECLAIMED = LEDGER_UNREACHED,
};

/* The ledger always holds fewer objects than this. */
#define LEDGER_LIMIT UINT32_MAX

static inline void *ledger_address(uintptr_t entry)
{
	return (void *)(entry & ~(uintptr_t)LEDGER_FLAGS);
}

/*
 * Receives `count` dead objects with consecutive ids. `details` has their sites and sizes, or is
 * null if the ledger does not keep those.
 */
typedef void ledger_report(uint64_t first_id, size_t count, const detail_t *details);

/* Forgets every object. Ids are not reused: numbering continues where it stopped. */
void ledger_reset(bool keep_details);
uint64_t ledger_next_id(void);
/*
 * Adds objects under the next ids. An address of 0 stands for an object that was already freed: it
 * uses up an id and leaves a hole. `holes` is the number of such addresses. Returns false if memory
 * ran out or LEDGER_LIMIT was reached.
 */
bool ledger_add(const uintptr_t *addresses, const detail_t *details, size_t count, size_t holes);

/* Returns the number of entries, including the holes that removed objects have left. */
size_t ledger_size(void);

/*
 * These functions return null if there is no such entry. A pointer to an entry stays valid until
 * the next ledger_add() or sweep. ledger_find() skips entries that are flagged LEDGER_MOVING.
 */
uintptr_t *ledger_first_from(uint64_t id);
uintptr_t *ledger_next(uintptr_t *entry);
uintptr_t *ledger_find(const void *address);
/* This is quicker, but may miss an entry. No dead object may be left in the ledger. */
uintptr_t *ledger_find_indexed(const void *address);
uintptr_t *ledger_find_id(uint64_t id);

#define FOR_EACH_ENTRY(entry)                                                                      \
	for (uintptr_t *entry = ledger_first_from(0); entry; entry = ledger_next(entry))

uint64_t ledger_id(const uintptr_t *entry);
bool ledger_keeps_details(void);
/* Returns the object's site and size, or null if the ledger does not keep those. */
detail_t *ledger_detail(const uintptr_t *entry);
void ledger_remove(uintptr_t *entry);

/* Removes and reports the objects that libgc has not marked. Needs libgc's lock too. */
void ledger_sweep_unmarked(size_t heap_size, ledger_report *report);
/* Removes and reports the objects that are flagged LEDGER_UNREACHED. */
void ledger_sweep_unreached(ledger_report *report);

#endif
