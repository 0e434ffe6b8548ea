/* Counts the seccomp filters of the calling thread, including those that it has inherited. */
#ifndef GCLIFE_SECCOMP_FILTERS_H
#define GCLIFE_SECCOMP_FILTERS_H

#include "kernel.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Linux before 5.9 says only whether there are any. Only one thread may call this at a time. */
static inline uint32_t seccomp_filters_count(void)
{
	static const char count[] = "\nSeccomp_filters:\t";
	static char status[8192];
	const long file =
	        kernel_call(SYS_openat, AT_FDCWD, "/proc/thread-self/status", O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return 0;
	const long length = kernel_call(SYS_read, file, status, sizeof status - 1);
	kernel_call(SYS_close, file);
	status[length > 0 ? length : 0] = '\0';
	const char *line = strstr(status, count);
	return line ? (uint32_t)strtoul(line + strlen(count), NULL, 10)
	            : strstr(status, "\nSeccomp:\t2") != NULL;
}

#endif
