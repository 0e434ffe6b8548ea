/* For programs whose live objects a test counts exactly. */
#ifndef STALE_WORDS_H
#define STALE_WORDS_H

#include <string.h>

#if __has_attribute(zero_call_used_regs)
#define CLEARS_REGISTERS __attribute__((zero_call_used_regs("all")))
#else
#define CLEARS_REGISTERS
#endif

/*
 * Clears the old addresses that earlier calls have left below the caller's frame, and in the
 * scratch registers. libgc builds its free lists in vector registers, which a snapshot takes for
 * roots.
 */
static __attribute__((noinline)) CLEARS_REGISTERS void clear_stale_words(void)
{
	char frames[1 << 16];
	explicit_bzero(frames, sizeof frames);
}

#endif
