#include "attached_question.h"

#include "base/process.h"
#include "kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Another thread may still be using the mapping, so it is only ever replaced in place. */
static struct question *mapping;
static _Atomic bool is_connected;

/*
 * Another owner could truncate the file, and so raise SIGBUS in this process. The recorder holds a
 * lock on the file, so one without a lock was left by a recorder that was killed.
 */
static bool is_served(int file)
{
	struct stat status;
	struct flock lock = {.l_type = F_WRLCK};
	return fstat(file, &status) == 0 && status.st_uid == geteuid() && S_ISREG(status.st_mode) &&
	       status.st_size >= (off_t)sizeof *mapping && fcntl(file, F_OFD_GETLK, &lock) == 0 &&
	       lock.l_type != F_UNLCK;
}

void attached_question_connect(void)
{
	char path[sizeof QUESTION_PATH + sizeof "4294967296"];
	is_connected = false;
	if (process_is_sandboxed())
		return;
	const int error = errno;
	(void)snprintf(path, sizeof path, QUESTION_PATH, getpid());
	const int file = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
	void *start = file >= 0 && is_served(file)
	                      ? mmap(mapping, sizeof *mapping, PROT_READ | PROT_WRITE,
	                             MAP_SHARED | (mapping ? MAP_FIXED : 0), file, 0)
	                      : MAP_FAILED;
	if (start != MAP_FAILED) {
		mapping = start;
		is_connected = true;
	}
	if (file >= 0)
		kernel_call(SYS_close, file);
	errno = error;
}

struct question *attached_question(void)
{
	return is_connected ? mapping : NULL;
}
