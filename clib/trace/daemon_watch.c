#include "daemon_watch.h"

#include "kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <lttng/ust-abi.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const void *pages[2];

static const void *map_page(bool is_global)
{
	char path[64];
	const int length = snprintf(path, sizeof path, "/dev/shm/lttng-ust-wait-%d",
	                            LTTNG_UST_ABI_MAJOR_VERSION_OLDEST_COMPATIBLE);
	if (!is_global)
		(void)snprintf(path + length, sizeof path - (size_t)length, "-%u", getuid());
	const int flags = O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK;
	int file = open(path, O_RDONLY | flags);
	/*
	 * Create a missing file with its page allocated, because LTTng-UST in other programs reads
	 * the page directly.
	 */
	if (file < 0 && (file = open(path, O_RDWR | O_CREAT | O_EXCL | flags, 0600)) >= 0 &&
	    posix_fallocate(file, 0, getpagesize()) == 0 && is_global)
		(void)!fchmod(file, 0644);
	if (file < 0)
		return NULL;
	struct stat status;
	const bool is_trusted =
	        is_global || (fstat(file, &status) == 0 && status.st_uid == getuid());
	void *page =
	        is_trusted ? mmap(NULL, sizeof(int), PROT_READ, MAP_SHARED, file, 0) : MAP_FAILED;
	kernel_call(SYS_close, file);
	return page == MAP_FAILED ? NULL : page;
}

void daemon_watch_start(void)
{
	pages[0] = map_page(true);
	if (getuid() != 0)
		pages[1] = map_page(false);
}

/*
 * Has the kernel compare the word with 0. The call wakes no thread and never waits. It fails with
 * EAGAIN if the word is nonzero, and with EFAULT if the file has been truncated.
 */
static bool is_set(const void *word)
{
	return word &&
	       kernel_call(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, word, 0) < 0 &&
	       errno == EAGAIN;
}

bool daemon_watch_sees_one(void)
{
	const int error = errno;
	const bool is_there = is_set(pages[0]) || is_set(pages[1]);
	errno = error;
	return is_there;
}
