/*
 * A process whose main thread calls pthread_exit ends with its last thread. LTTng's threads and
 * ours never end, so someone has to notice that only they are left.
 */
#ifndef GCLIFE_LAST_THREAD_H
#define GCLIFE_LAST_THREAD_H

#include <stdbool.h>

/* Whether the program has no other, leaving libgc's aside. Safe in a signal handler. */
bool last_thread_is_this_one(void);
/* On the main thread: at the start, and in the child of a fork. */
void last_thread_follow_main(void);
/* After a thread of ours has been started. */
void last_thread_check(void);

#endif
