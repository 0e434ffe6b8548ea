/*
 * The objects that are born and not yet known to be gone, in the order of their ids.
 *
 * It is a set of parallel arrays, so that each run pays only for what it uses: 8 bytes for an
 * object's address, 6 more for the id and the place of the mark of one that has outlived a sweep
 * (the ids of the young follow from their positions), 8 more if plain events or snapshots will need
 * its site and size, and 6 to 8 for an index by address once the program frees by hand. Every
 * function needs the records lock.
 */
#ifndef GCLIFE_LEDGER_H
#define GCLIFE_LEDGER_H

#include "base/runtime.h"
#include "format/record.h"

/* An entry is an object's address, with these in its low bits. */
enum ledger_flag {
	LEDGER_MOVING = 1,    /* inside GC_realloc: it may be gone, and its address reused */
	LEDGER_UNREACHED = 2, /* by the last collection */
	LEDGER_WATCHED = 4,   /* its finalizer is ours */
	LEDGER_KEPT = 8,      /* by its disclaim procedure */
	LEDGER_FLAGS = 15,
	LEDGER_RECLAIMED = LEDGER_UNREACHED, /* a whole entry, for one that waits to be reported */
};

/* It holds fewer objects than this. */
#define LEDGER_LIMIT UINT32_MAX

static inline void *ledger_address(uintptr_t entry)
{
	return (void *)(entry & ~(uintptr_t)LEDGER_FLAGS);
}

/* Told of `count` objects with consecutive ids; `details` is null unless they are kept. */
typedef void ledger_report(uint64_t first_id, size_t count, const detail_t *details);

/* Forgets every object. Ids go on from where they were. */
void ledger_reset(bool keep_details);
uint64_t ledger_next_id(void);
/* An address of 0 takes an id, and is gone at once. `holes` is how many there are. */
bool ledger_add(const uintptr_t *addresses, const detail_t *details, size_t count, size_t holes);

/* At least the number of objects. */
size_t ledger_size(void);

/* These give null if there is none. A pointer to an entry lasts until the next add or sweep. */
uintptr_t *ledger_first_from(uint64_t id);
uintptr_t *ledger_next(uintptr_t *entry);
uintptr_t *ledger_find(const void *address);
uintptr_t *ledger_find_id(uint64_t id);

#define FOR_EACH_ENTRY(entry)                                                                      \
	for (uintptr_t *entry = ledger_first_from(0); entry; entry = ledger_next(entry))

uint64_t ledger_id(const uintptr_t *entry);
detail_t *ledger_detail(const uintptr_t *entry);
void ledger_remove(uintptr_t *entry);

/* Removes and reports the objects that libgc has not marked. Needs libgc's lock too. */
void ledger_sweep_unmarked(size_t heap_size, ledger_report *report);
/* The same for those flagged LEDGER_UNREACHED. */
void ledger_sweep_unreached(ledger_report *report);

#endif
