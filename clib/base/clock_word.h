/* A word that the kernel changes every few milliseconds, and that costs one load to read. */
#ifndef GCLIFE_CLOCK_WORD_H
#define GCLIFE_CLOCK_WORD_H

/*
 * Finds the nanoseconds of CLOCK_MONOTONIC_COARSE in the page from which clock_gettime() reads
 * them. That page's layout is the kernel's own, so the word is found by its value. Null if it is
 * not there, as under an emulator or in a time namespace.
 */
const volatile int *clock_word_find(void);

#endif
