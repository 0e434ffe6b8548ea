/*
 * Tells, without a lock, that an object was not sampled, so that its free costs one test.
 *
 * The filter has a count for each slot, and an address selects a slot. A count is raised before the
 * program gets a sampled object, and lowered once that object has left the ledger. So a count of 0
 * proves that no such object has the address. A count that is too high only costs a search.
 */
#ifndef GCLIFE_SAMPLE_FILTER_H
#define GCLIFE_SAMPLE_FILTER_H

#include "base/runtime.h"

enum { SAMPLE_FILTER_SLOTS = 1 << 17 };

extern HIDDEN struct sample_filter {
	bool is_used;
	/* A sampled object was given to the program by an address other than that of its start. */
	_Atomic bool has_offsets;
	_Atomic uint8_t counts[SAMPLE_FILTER_SLOTS];
} sample_filter;

/* Neighbouring objects get neighbouring slots, which saves cache misses. */
static inline _Atomic uint8_t *sample_filter_count(uintptr_t address)
{
	return &sample_filter.counts[(address >> 4) % SAMPLE_FILTER_SLOTS];
}

/* `base` must be the start of its object. */
static inline bool sample_filter_may_have_base(const void *base)
{
	return PEEK(*sample_filter_count((uintptr_t)base));
}

/* `object` is an address as an allocator returned it. */
static inline bool sample_filter_may_have(const void *object)
{
	return PEEK(sample_filter.has_offsets) || sample_filter_may_have_base(object);
}

/* These need the records lock. */

void sample_filter_add(uintptr_t address);
/* Removes these entries of the ledger. It does nothing in a process that does not sample. */
void sample_filter_remove(const uintptr_t *entries, size_t count);
void sample_filter_clear(void);

#endif
