#include "sample_filter.h"

/* A count that has reached this value has lost track, and never falls again. */
enum { SATURATED = UINT8_MAX };

struct sample_filter sample_filter;

void sample_filter_add(uintptr_t address)
{
	_Atomic uint8_t *count = sample_filter_count(address);
	sample_filter.is_used = true;
	if (PEEK(*count) != SATURATED)
		POKE(*count, (uint8_t)(PEEK(*count) + 1));
}

/* The entry of a reclaimed object has only flags, so the count of its address stays too high. */
void sample_filter_remove(const uintptr_t *entries, size_t count)
{
	for (size_t i = 0; sample_filter.is_used && i < count; i++) {
		_Atomic uint8_t *slot = sample_filter_count(entries[i]);
		if (entries[i] >> 4 && PEEK(*slot) && PEEK(*slot) != SATURATED)
			POKE(*slot, (uint8_t)(PEEK(*slot) - 1));
	}
}

void sample_filter_clear(void)
{
	for (size_t i = 0; sample_filter.is_used && i < SAMPLE_FILTER_SLOTS; i++)
		POKE(sample_filter.counts[i], 0);
	sample_filter.is_used = false;
}
