/*
 * The thread that counts milliseconds for format/ticks.h when LTTng is in the process. Under
 * `gclife record` the recorder counts them instead. Both functions need the records lock.
 */
#ifndef GCLIFE_TICKER_H
#define GCLIFE_TICKER_H

#include "base/runtime.h"

/*
 * Returns the tick count, and makes sure that it will change within about a millisecond. Returns 0
 * if the thread cannot be started.
 */
uint64_t ticker_watch(void);
/* Call it in the child of a fork, where the thread is gone. */
void ticker_forget(void);

#endif
