/*
 * A cache from the hash of a few frames straight to the number of their site, which saves the
 * look-ups that led to that site. Threads read and write it without a lock: an entry that is half
 * written fails its check. An entry lasts for one site_era().
 */
#ifndef GCLIFE_SHORTCUTS_H
#define GCLIFE_SHORTCUTS_H

#include "objects/site.h"

enum { SHORTCUT_BITS = 15 };

extern HIDDEN struct shortcut {
	_Atomic uint64_t check;
	_Atomic uint64_t value; /* with site_era() in the high half */
} shortcuts[1 << SHORTCUT_BITS];

/* Returns the value that was put under the hash, or STACK_NO_SITE. */
static inline uint32_t shortcut_get(uint64_t hash)
{
	const struct shortcut *shortcut = &shortcuts[hash >> (64 - SHORTCUT_BITS)];
	const uint64_t value = PEEK(shortcut->value);
	return LIKELY((PEEK(shortcut->check) ^ value) == hash && value >> 32 == site_era())
	               ? (uint32_t)value
	               : STACK_NO_SITE;
}

/* `era` is what site_era() returned before the value was looked up. */
void shortcut_put(uint64_t hash, uint64_t era, uint32_t value);

#endif
