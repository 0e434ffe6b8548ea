/* Stacks in pointer-free memory, each with a page that cannot be read. This is also valid C++. */
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { STACKS = 30, PAGES = 3, SMALL_OFFSETS = 8 };

static char *volatile stacks[STACKS][SMALL_OFFSETS];
static void *volatile last;

static char *guarded(char *stack, size_t page, size_t index)
{
	if (mprotect(stack + index * page, page, PROT_NONE) != 0)
		abort();
	return stack;
}

int main(void)
{
	const size_t page = (size_t)getpagesize();
	GC_INIT();
	for (size_t i = 0; i < STACKS; i++) {
		char *stack = guarded((char *)GC_MALLOC_ATOMIC(PAGES * page), page, i % PAGES);
		/* Some of these are as far in as libgc's own headers are long. */
		for (size_t word = 0; word < SMALL_OFFSETS; word++)
			stacks[i][word] = stack + word * sizeof(void *);
		for (int j = 0; j < 10000; j++)
			last = GC_MALLOC(32);
	}
	GC_gcollect();
	printf("%d\n", STACKS);
	return 0;
}
