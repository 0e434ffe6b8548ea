/* Reports the spawns and exits of threads to the tracers. */
#ifndef GCLIFE_THREAD_EVENTS_H
#define GCLIFE_THREAD_EVENTS_H

#include "call_state.h"

#include <pthread.h>

void thread_events_start(void);
/*
 * Does the work of pthread_create(). The start routine is wrapped only if a tracer wants to hear of
 * the thread. Otherwise the thread starts just as it would without gclife.
 */
int thread_events_create(pthread_t *thread, const pthread_attr_t *attributes,
                         void *(*routine)(void *), void *argument);
/* Call this in the thread that is ending, with its state marked busy. */
void thread_events_exit(const struct call_state *thread);

#endif
