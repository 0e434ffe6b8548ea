/*
 * The thread that counts milliseconds for format/ticks.h when LTTng is in the process. Under
 * `gclife record` the recorder counts them instead. Both functions need the records lock.
 */
#ifndef GCLIFE_TICKER_H
#define GCLIFE_TICKER_H

#include "base/runtime.h"

/* Returns the count, which will move within about a millisecond. Without a thread it returns 0. */
uint64_t ticker_watch(void);
/* Call it in the child of a fork, where the thread is gone. */
void ticker_forget(void);

#endif
