/*
 * The helper process that keeps all the threads of another process stopped, with ptrace.
 *
 * It is a process of its own so that it can finish its work if gclife is killed. It never detaches
 * from a thread: when it exits, the kernel lets all of them go on, and delivers any signal that one
 * was about to get.
 *
 * Its standard input is a socket. At the first byte it stops the threads, and sends a struct
 * holder_answer and then a struct image_thread for each. It exits at the end of its input.
 */
#ifndef GCLIFE_HOLDER_H
#define GCLIFE_HOLDER_H

#include "image.h"

struct holder_answer {
	int error;        /* an errno; ETIMEDOUT if a thread did not stop */
	uint32_t threads; /* how many follow */
	int64_t began;    /* when the first was stopped, by g_get_monotonic_time() */
};

/* The helper is gclife itself. When it is run under this name, main() calls the function below. */
#define HOLDER_PROGRAM "gclife-hold-process"
int holder_program(const char *pid);

#endif
