/* Makes LTTng-UST quick to load. Both the recorder and the runtime load it. */
#ifndef GCLIFE_LTTNG_LOADING_H
#define GCLIFE_LTTNG_LOADING_H

#include "kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/membarrier.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <unistd.h>

/*
 * The number from which LTTng's descriptors are placed. It stays low even if the limit is high,
 * because the kernel's table of descriptors grows to the highest number in use.
 */
static inline int loading_first_descriptor(void)
{
	enum { USUAL_LIMIT = 1024 };
	struct rlimit limit = {USUAL_LIMIT, USUAL_LIMIT};
	getrlimit(RLIMIT_NOFILE, &limit);
	return (limit.rlim_cur < USUAL_LIMIT ? (int)limit.rlim_cur : USUAL_LIMIT) / 4 * 3;
}

/*
 * LTTng-UST registers for membarrier(), and its descriptors make the kernel's table grow. In a
 * process with threads, each of the two waits about 10 ms for an RCU grace period. So this function
 * does both while the process has only one thread.
 */
static inline void loading_prepare(void)
{
	if (!__libc_single_threaded)
		return;
	const int error = errno;
	kernel_call(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0);
	const int low = open("/", O_PATH | O_CLOEXEC);
	kernel_call(SYS_close, fcntl(low, F_DUPFD_CLOEXEC, loading_first_descriptor()));
	kernel_call(SYS_close, low);
	errno = error;
}

#endif
