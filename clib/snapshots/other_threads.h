/*
 * Lets a copy of the process scan the stacks of the program's other threads, without stopping them.
 *
 * libgc stops a thread with a signal, and that makes a call such as poll() or nanosleep() fail. So
 * gclife sends none. While it holds its locks, each thread that allocates soon blocks on one of
 * them. The kernel shows the stack pointer of any thread that is blocked, and the copy has every
 * thread's stack. It lacks their registers, but the unwind tables tell whether a thread has saved
 * on its stack all those that the program was using.
 */
#ifndef GCLIFE_OTHER_THREADS_H
#define GCLIFE_OTHER_THREADS_H

#include "ranges.h"

/* The program calls the next three functions, with libgc's lock and the records lock. */

/* Finds out where the other threads are. Call it just before the copy is made. */
bool other_threads_find(void);
/* Whether one of those threads has allocated, but is now running and would not block. */
bool other_threads_are_busy(void);
/* Whether a thread has run since it was found. Call it just after the copy is made. */
bool other_threads_have_moved(void);

/* The copy calls the remaining functions. */

/*
 * Tells libgc where each thread's stack is in use, and that the thread need not be stopped. Returns
 * false if some roots of a thread may be missing or stale. The caller must hold no lock.
 */
bool other_threads_tell_libgc(void);
/* Adds every thread to `ranges`, with the name that it has in the program. */
void other_threads_name(struct ranges *ranges);
/* Lists the frames of the other threads, after stack_frames_ask(). */
void other_threads_list_frames(void);

#endif
