/*
 * The runtime's thread for ticks.h, which also flushes what a quiet program leaves pending. With
 * the ring, only a program with breakpoints has one. All of this needs the records lock.
 */
#ifndef GCLIFE_TICKER_H
#define GCLIFE_TICKER_H

#include "base/runtime.h"

/* The count, which will move within about a millisecond; or 0, which none matches. */
uint64_t ticker_watch(void);
bool ticker_start(void);
/* In the child of a fork, where the thread is gone. */
void ticker_forget(void);

#endif
