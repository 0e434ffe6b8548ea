/* Memory for the lists, straight from the kernel and past our own hook on mmap. */
#ifndef GCLIFE_KERNEL_MEMORY_H
#define GCLIFE_KERNEL_MEMORY_H

#include "kernel.h"

#include <errno.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

/* It is zero. Null if there is none. */
static inline void *kernel_memory_take(size_t size)
{
	const int error = errno;
	void *start = (void *)kernel_call(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
	                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	errno = error;
	return start == MAP_FAILED ? NULL : start;
}

#endif
