/*
 * A process whose main thread calls pthread_exit ends with its last thread. LTTng's threads and
 * ours never end, so someone has to notice that only they are left.
 */
#ifndef GCLIFE_LAST_THREAD_H
#define GCLIFE_LAST_THREAD_H

/* On the main thread: at the start, and in the child of a fork. */
void last_thread_follow_main(void);

#endif
