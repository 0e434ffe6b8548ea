/*
 * The thread that counts milliseconds for format/ticks.h when LTTng is in the process. Under
 * `gclife record` the recorder counts them instead.
 */
#ifndef GCLIFE_TICKER_H
#define GCLIFE_TICKER_H

#include "base/runtime.h"

/*
 * Starts the thread if it is needed. Hold no lock: a libgc that replaces malloc() or
 * pthread_create() takes its own lock as a thread starts, and may wait for the new thread.
 */
void ticker_start(void);
/*
 * Returns the tick count, and makes sure that it will change within about a millisecond. Returns 0
 * if the thread is not running.
 */
uint64_t ticker_watch(void);
/* Call it in the child of a fork, where the thread is gone. */
void ticker_forget(void);

#endif
