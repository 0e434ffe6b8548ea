/*
 * Writes the names of the threads that allocate. A program can rename a thread in several ways, so
 * the runtime asks the kernel: now and then while the thread allocates, and when the thread or the
 * process ends. Both functions need the records lock.
 */
#ifndef GCLIFE_THREAD_NAME_H
#define GCLIFE_THREAD_NAME_H

#include "base/tasks.h"

/* What the trace has of one thread. With all fields zero, it has nothing. */
struct thread_name {
	char text[TASK_NAME_SIZE]; /* empty while the thread has only the program's name */
	uint64_t read_at, written_at;
};

/* Reads the thread's name, and writes it if it has changed. */
void thread_name_update(struct thread_name *name, uint32_t thread, uint64_t now);

/* Does the same if the name has not been read for some milliseconds. */
static inline void thread_name_update_if_old(struct thread_name *name, uint32_t thread,
                                             uint64_t now)
{
	enum { READ_EVERY_NS = 5 * 1000 * 1000 };
	if (now - name->read_at >= READ_EVERY_NS)
		thread_name_update(name, thread, now);
}

#endif
