/* Makes system calls directly, bypassing every hook, including gclife's own hook on syscall(). */
#ifndef GCLIFE_KERNEL_H
#define GCLIFE_KERNEL_H

#include "processor/processor.h"

#include <sys/mman.h>
#include <sys/syscall.h>

static inline long kernel_call_with(long number, const long words[6])
{
	enum { LAST_ERROR = 4095 };
	const long result = processor_system_call(number, words);
	if (result >= 0 || result < -LAST_ERROR)
		return result;
	errno = (int)-result;
	return -1;
}

#define KERNEL_WORDS(a, b, c, d, e, f, ...)                                                        \
	((const long[]){(long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)})
/* Works like syscall(), with one to six arguments after the number. */
#define kernel_call(number, ...)                                                                   \
	kernel_call_with(number, KERNEL_WORDS(__VA_ARGS__, 0, 0, 0, 0, 0, 0))

/* Maps zeroed memory, or returns null. Preserves errno. */
static inline void *kernel_memory(size_t size)
{
	const long start = processor_system_call(
	        SYS_mmap, KERNEL_WORDS(NULL, size, PROT_READ | PROT_WRITE,
	                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0, 0));
	return start < 0 ? NULL : (void *)start;
}

#endif
