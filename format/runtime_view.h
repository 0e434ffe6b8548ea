/*
 * Tells a reader from outside the process where the runtime keeps the objects that it tracks, so
 * that a snapshot can give those objects their sites. The reader finds this structure by its first
 * word, among the runtime's variables. Change that word whenever the meaning of the rest changes.
 */
#ifndef GCLIFE_RUNTIME_VIEW_H
#define GCLIFE_RUNTIME_VIEW_H

#include <stddef.h>
#include <stdint.h>

#define RUNTIME_VIEW_MAGIC UINT64_C(0x0177656976636721)

/* An entry of the ledger or of a log has flags in these bits. With the lowest, it is not valid. */
enum { VIEW_ENTRY_FLAGS = 15, VIEW_ENTRY_MOVING = 1 };

/*
 * An entry of a log whose highest bit is set has a change by GC_realloc() above its address: the
 * object's new size, or VIEW_CHANGE_UNDER_WAY.
 */
enum { VIEW_CHANGE_SHIFT = 48, VIEW_CHANGE_UNDER_WAY = 0x7fff };
#define VIEW_HAS_CHANGE ((uintptr_t)1 << 63)

static inline uintptr_t view_with_change(uintptr_t address, size_t change)
{
	return VIEW_HAS_CHANGE | change << VIEW_CHANGE_SHIFT | address;
}

static inline size_t view_change_of(uintptr_t entry)
{
	return entry >> VIEW_CHANGE_SHIFT & VIEW_CHANGE_UNDER_WAY;
}

static inline uintptr_t view_without_change(uintptr_t entry)
{
	return entry & VIEW_HAS_CHANGE ? entry & (((uintptr_t)1 << VIEW_CHANGE_SHIFT) - 1) : entry;
}

/* A run of the ledger's old entries whose ids have the same high bits. It ends before `end`. */
struct stretch {
	uint64_t high_id;
	size_t end;
};

enum { MOST_OWN_REGIONS = 16 * 1024 };

/* The memory that the runtime has mapped for itself. An entry that starts at 0 is unused. */
struct own_regions {
	_Atomic size_t used; /* the entries from this index on have never been used */
	struct own_region {
		_Atomic uintptr_t start, end;
	} entries[MOST_OWN_REGIONS];
};

struct runtime_view {
	uint64_t magic;
	uint64_t sample;

	/* These are the addresses of variables. */
	uintptr_t lock;    /* an int that is 0 while nothing else here is being changed */
	uintptr_t opening; /* a uint32_t that is 0 unless the process is being recorded */
	/* The ledger, as clib/objects/ledger_table.h describes it. Each region is a start and a
	 * size. */
	uintptr_t entries, low_ids, stretches;
	uintptr_t count, old, stretch_count, young_id;
	uintptr_t first_thread;

	/* These are offsets within a struct thread, and within its struct log. */
	size_t next_thread, log;
	size_t log_count, log_drained, log_shared, log_time, log_addresses;

	uintptr_t libgc_arrays; /* where the address of libgc's GC_arrays is kept */
	uintptr_t own_regions;  /* the address of a struct own_regions */
	uintptr_t details;      /* the region of the ledger's sites and sizes, which may be empty */
};

#endif
