/*
 * Finds a word that the kernel changes every few milliseconds. With it, a fast path can tell that
 * time has passed at the cost of one load.
 */
#ifndef GCLIFE_CLOCK_WORD_H
#define GCLIFE_CLOCK_WORD_H

/*
 * Returns the address of the nanoseconds of CLOCK_MONOTONIC_COARSE, in the page from which
 * clock_gettime() reads them. The layout of that page is private to the kernel, so the word is
 * recognised by its value. Returns null if it is not found, as happens under an emulator or in a
 * time namespace. The word is the low half of a 64-bit one, which follows that of the seconds.
 */
const volatile int *clock_word_find(void);

#endif
