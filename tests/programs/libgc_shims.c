/* scripts/libgcs links this into a libgc whose own functions it has renamed by macros. */
#ifdef GC_get_version
#undef GC_get_version

unsigned GC_get_version(void)
{
	return 99 << 16;
}
#endif

#ifdef mmap
#undef mmap
#include <stdint.h>
#include <sys/mman.h>

void *aligned_mmap(void *wanted, size_t size, int access, int flags, int file, off_t offset)
{
	const size_t spare = flags & MAP_FIXED ? 0 : HBLKSIZE;
	char *start = mmap(wanted, size + spare, access, flags, file, offset);
	return start == MAP_FAILED || !spare ? start : start + -(uintptr_t)start % HBLKSIZE;
}
#endif
