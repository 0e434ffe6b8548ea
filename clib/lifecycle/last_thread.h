/*
 * A process whose main thread calls pthread_exit() ends when its last thread does. The helper
 * threads of LTTng and the runtime never end, so this module exits when only they are left.
 */
#ifndef GCLIFE_LAST_THREAD_H
#define GCLIFE_LAST_THREAD_H

#include <stdbool.h>

/*
 * Returns true if this is the main thread and the program has no other. Helper threads and libgc's
 * markers do not count. It is safe in a signal handler.
 */
bool last_thread_is_this_one(void);
/* Watches for the main thread to end. Call it on that thread, at the start and after a fork. */
void last_thread_follow_main(void);
/* Call this after starting a helper thread, in case the main thread has already ended. */
void last_thread_check(void);

#endif
