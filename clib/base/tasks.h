/*
 * Asks the kernel about the threads of this process, mostly through /proc. These functions do not
 * call malloc, and must not be used in a sandbox.
 */
#ifndef GCLIFE_TASKS_H
#define GCLIFE_TASKS_H

#include "runtime.h"

#include <pthread.h>

enum { TASK_NAME_SIZE = 16 };

struct task_place {
	enum { TASK_UNKNOWN, TASK_RUNNING, TASK_BLOCKED, TASK_IN_SYSTEM_CALL } state;
	uintptr_t stack, instruction; /* 0 unless the thread is blocked or in a system call */
};

/*
 * Calls `visit` with the id of each thread, until that returns true. Returns false if the threads
 * cannot be listed.
 */
bool tasks_visit(bool (*visit)(uint32_t id, void *data), void *data);
/* The name is empty if it cannot be read. */
void task_name(uint32_t id, char name[TASK_NAME_SIZE]);
struct task_place task_place(uint32_t id);
/* Returns the processor time that a thread has used, in nanoseconds. */
uint64_t task_work(uint32_t id);
/* Returns the kernel's id of a thread, or 0. It makes no system call. */
uint32_t task_id_of(pthread_t thread);

#endif
