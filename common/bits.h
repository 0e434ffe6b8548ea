/* Arithmetic on sets that are kept as the bits of a word. */
#ifndef GCLIFE_BITS_H
#define GCLIFE_BITS_H

#include <stdint.h>

/*
 * Counts set bits. __builtin_popcountll() becomes a function call unless the compiler may assume a
 * newer processor.
 */
static inline unsigned bits_in(uint64_t word)
{
	word -= word >> 1 & 0x5555555555555555;
	word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
	return (unsigned)(((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

#endif
