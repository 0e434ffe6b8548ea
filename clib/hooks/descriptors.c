/*
 * The hooks that keep the program from closing or replacing LTTng's file descriptors. They only
 * pass the call on unless LTTng is loaded in the process.
 */
#include "base/libc.h"
#include "base/process.h"
#include "lifecycle/recording.h"

#include <errno.h>
#include <limits.h>

static const struct descriptors *lttng_descriptors(void)
{
	const struct lttng_module *lttng = provider_lttng();
	return lttng ? lttng->descriptors : NULL;
}

/* Returns the lowest descriptor from `first` on that LTTng or the runtime holds, or -1. */
static int next_held(unsigned first)
{
	return lttng_descriptors() && first <= INT_MAX ? lttng_descriptors()->next((int)first) : -1;
}

static enum closing closing_of(int descriptor)
{
	return lttng_descriptors() ? lttng_descriptors()->closing_of(descriptor) : CLOSING_ALLOWED;
}

static const struct descriptors *begin_change(void)
{
	const struct descriptors *descriptors = lttng_descriptors();
	if (descriptors)
		descriptors->begin_change();
	return descriptors;
}

static void end_change(const struct descriptors *const *descriptors)
{
	if (*descriptors)
		(*descriptors)->end_change();
}

/* Keeps LTTng from opening descriptors until the end of the enclosing block. */
#define KEEP_LTTNG_WAITING()                                                                       \
	__attribute__((cleanup(end_change), unused)) const struct descriptors *const change =      \
	        begin_change()

EXPORT int close(int fd)
{
	KEEP_LTTNG_WAITING();
	const enum closing closing = closing_of(fd);
	if (closing != CLOSING_REFUSED)
		return closing == CLOSING_ALLOWED ? libc()->close(fd) : 0;
	errno = EBADF;
	return -1;
}

EXPORT int close_range(unsigned fd, unsigned max_fd, int flags)
{
	KEEP_LTTNG_WAITING();
	for (int held; (held = next_held(fd)) >= 0 && (unsigned)held <= max_fd;) {
		if ((unsigned)held > fd && libc()->close_range(fd, (unsigned)held - 1, flags) != 0)
			return -1;
		if ((unsigned)held == max_fd)
			return 0;
		fd = (unsigned)held + 1;
	}
	return libc()->close_range(fd, max_fd, flags);
}

/* If the kernel lacks close_range(), the descriptors below each held one are closed singly. */
EXPORT void closefrom(int lowfd)
{
	KEEP_LTTNG_WAITING();
	int first = lowfd < 0 ? 0 : lowfd;
	for (int held; (held = next_held((unsigned)first)) >= 0; first = held + 1)
		if (held > first &&
		    libc()->close_range((unsigned)first, (unsigned)held - 1, 0) != 0)
			while (first < held)
				libc()->close(first++);
	libc()->closefrom(first);
}

/*
 * Makes LTTng give up a descriptor number that the program asks for. The program has priority, so
 * if the number cannot be freed, the recording is abandoned.
 */
static void vacate(int descriptor)
{
	if (closing_of(descriptor) != CLOSING_REFUSED || !process_is_own())
		return;
	const int error = errno;
	if (sessions_lineage() == LINEAGE_ADOPTED || !lttng_descriptors()->vacate(descriptor))
		recording_give_up();
	errno = error;
}

EXPORT int dup2(int fd, int fd2)
{
	if (fd != fd2)
		vacate(fd2);
	KEEP_LTTNG_WAITING();
	return libc()->dup2(fd, fd2);
}

EXPORT int dup3(int fd, int fd2, int flags)
{
	if (fd != fd2)
		vacate(fd2);
	KEEP_LTTNG_WAITING();
	return libc()->dup3(fd, fd2, flags);
}
