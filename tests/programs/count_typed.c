/* Preloaded, this counts the calls to GC_malloc_explicitly_typed, and writes the count to ./typed.
 */
#include <dlfcn.h>
#include <stdio.h>

static _Atomic long calls;

/* With -O2 it ends in a jump, so the next library still sees the program as the caller. */
void *GC_malloc_explicitly_typed(size_t size, unsigned long descriptor)
{
	static void *(*next)(size_t, unsigned long);
	if (!next)
		next = dlsym(RTLD_NEXT, "GC_malloc_explicitly_typed");
	calls++;
	return next(size, descriptor);
}

__attribute__((destructor)) static void write_count(void)
{
	FILE *file = fopen("typed", "w");
	(void)fprintf(file, "%ld\n", (long)calls);
	(void)fclose(file);
}
