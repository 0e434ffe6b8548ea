/*
 * A thread that counts milliseconds while the program allocates, and sleeps while it does not.
 *
 * A clock reading costs about as much as an allocation. So births share one, and a thread takes
 * the next when the count has moved. The ticker also flushes what a quiet program leaves pending.
 */
#ifndef GCLIFE_TICKER_H
#define GCLIFE_TICKER_H

#include "runtime.h"

/* Never 0. Anyone may advance it to send every thread through the slow path once. */
extern HIDDEN _Atomic uint64_t ticker_ticks;

/* The count, which will move within about a millisecond. Needs the records lock. */
uint64_t ticker_watch(void);
/* In the child of a fork, where the thread is gone. */
void ticker_forget(void);

#endif
