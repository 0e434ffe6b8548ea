/*
 * Scans memory without making any more of it resident. Both the runtime and the library for
 * --hidden-pointers use this file.
 */
#ifndef GCLIFE_PAGES_H
#define GCLIFE_PAGES_H

#include "kernel.h"

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

typedef void page_visitor(uintptr_t start, uintptr_t end, void *data);

/*
 * Calls `visit` for the part of each resident page that lies in the range. Other pages are taken to
 * hold no pointers. A sandboxed process must not call mincore(), and so visits every page.
 */
static inline void pages_visit_resident(uintptr_t start, uintptr_t end, bool is_sandboxed,
                                        page_visitor *visit, void *data)
{
	unsigned char is_resident[256] = {0};
	const uintptr_t page = (uintptr_t)getpagesize(), step = sizeof is_resident * page;
	const int error = errno;
	for (uintptr_t first = start & -page; first < end; first += step) {
		const uintptr_t last = end - first > step ? first + step : end;
		const bool is_known = !is_sandboxed && kernel_call(SYS_mincore, first, last - first,
		                                                   is_resident) == 0;
		for (uintptr_t at = first; at < last; at += page)
			if (!is_known || is_resident[(at - first) / page] & 1)
				visit(at > start ? at : start, at + page < end ? at + page : end,
				      data);
	}
	errno = error;
}

/* Returns true if a word is aligned like libgc's objects, and is a possible user-space address. */
static inline bool word_may_be_object(uintptr_t word)
{
	return word % 16 == 0 && word >= 4096 && !(word >> 48);
}

static inline void pages_scrub_words(uintptr_t start, uintptr_t end,
                                     __attribute__((unused)) void *data)
{
	for (uintptr_t at = (start + sizeof at - 1) & -sizeof at; at + sizeof at <= end;
	     at += sizeof at)
		if (word_may_be_object(*(const uintptr_t *)at))
			*(uintptr_t *)at = 0;
}

/*
 * Clears the stale addresses that an earlier owner left in newly allocated memory, from offset
 * `from` up to `size`. They would otherwise be mistaken for the program's own pointers. No other
 * byte is written.
 */
static inline void pages_scrub(void *memory, size_t from, size_t size, bool is_sandboxed)
{
	enum { WORTH_A_SYSTEM_CALL = 64 * 1024 };
	const uintptr_t start = (uintptr_t)memory + from, end = (uintptr_t)memory + size;
	if (from < size && size - from >= WORTH_A_SYSTEM_CALL)
		pages_visit_resident(start, end, is_sandboxed, pages_scrub_words, NULL);
	else if (from < size)
		pages_scrub_words(start, end, NULL);
}

#endif
