#include "fd_lock.h"

#include "base/runtime.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NAP_NS = 100 * 1000, MOST_NAPS = 1000 };

static _Atomic int in_program, in_lttng;
/*
 * The process that `in_lttng` belongs to. A forked child inherits the count, but not the threads.
 */
static _Atomic pid_t lttng_process;

/* This uses the system call directly, because nanosleep() is a cancellation point. */
static void nap(void)
{
	const int error = errno;
	syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
	errno = error;
}

void fd_lock_enter_for_program(void)
{
	in_program++;
	for (int naps = 0; naps < MOST_NAPS && in_lttng && lttng_process == getpid(); naps++) {
		in_program--;
		nap();
		in_program++;
	}
}

void fd_lock_leave_for_program(void)
{
	in_program--;
}

void fd_lock_enter_for_lttng(void)
{
	const pid_t process = getpid();
	if (atomic_exchange(&lttng_process, process) != process)
		in_lttng = 0;
	in_lttng++;
	for (int naps = 0; naps < MOST_NAPS && in_program; naps++)
		nap();
}

void fd_lock_leave_for_lttng(void)
{
	in_lttng--;
}
