/*
 * Puts a large object just where the program's data ends. libgc lists that end in a table that it
 * has excluded from the roots, and it aborts if any part of that table is excluded again.
 */
#include <assert.h>
#include <gc.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 1 << 16, LARGE = 1 << 20 };

/* The linker puts common symbols last. */
__attribute__((common, aligned(PAGE))) char last_page[PAGE];
extern char end[];
static bool maps_at_end;

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	if (maps_at_end && len >= LARGE && prot != PROT_NONE) {
		addr = end;
		flags |= MAP_FIXED;
		maps_at_end = false;
	}
	return (void *)syscall(SYS_mmap, addr, len, prot, flags, fd, offset);
}

int main(void)
{
	GC_INIT();
	GC_gcollect();
	GC_disable();
	maps_at_end = true;
	const char *object = GC_MALLOC_ATOMIC(LARGE);
	GC_enable();
	assert(end == last_page + PAGE && object == end);
	return 0;
}
