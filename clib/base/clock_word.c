#include "clock_word.h"

#include "mappings.h"

#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "the word is the low half of a wider one");

static bool is_clock_data(const struct mapping *mapping, void *page)
{
	*(uintptr_t *)page = mapping->span.start;
	return strcmp(mapping->name, "[vvar]") == 0;
}

/*
 * Searches for the seconds and nanoseconds of the current time, side by side. Only the first page
 * of the mapping is searched, because reading the others may fault.
 */
static const volatile int *find_in(const volatile uint64_t *page)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	for (size_t i = 1; now.tv_nsec && i < (size_t)getpagesize() / sizeof *page; i++)
		if (page[i - 1] == (uint64_t)now.tv_sec && page[i] == (uint64_t)now.tv_nsec)
			return (const volatile int *)&page[i];
	return NULL;
}

const volatile int *clock_word_find(void)
{
	enum { TRIES = 3 }; /* the clock may tick during a search */
	const volatile int *word = NULL;
	uintptr_t page = 0;
	if (!mappings_find(is_clock_data, &page))
		return NULL;
	for (int i = 0; !word && i < TRIES; i++)
		word = find_in((const volatile uint64_t *)page);
	return word;
}
