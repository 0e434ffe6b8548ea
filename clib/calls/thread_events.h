/* Threads' spawns and exits, for the tracers. */
#ifndef GCLIFE_THREAD_EVENTS_H
#define GCLIFE_THREAD_EVENTS_H

#include "call_state.h"

#include <pthread.h>

void thread_events_start(void);
/* As pthread_create(). A thread starts just as it would without us, unless a tracer wants to hear
 * of it. */
int thread_events_create(pthread_t *thread, const pthread_attr_t *attributes,
                         void *(*routine)(void *), void *argument);
/* In the thread, which must be busy. */
void thread_events_exit(const struct call_state *thread);

#endif
