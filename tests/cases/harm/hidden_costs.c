/* Prints its resident memory after it has reserved 1 GB, and then maps and unmaps many pages. */
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
enum { MAPS = 20000 };
void *volatile keep;
static void *maps[MAPS];
int main(void)
{
	struct rusage before, after;
	GC_INIT();
	keep = GC_MALLOC(8);
	keep = aligned_alloc(4096, 1ul << 30);
	getrusage(RUSAGE_SELF, &before);
	for (int i = 0; i < MAPS; i++) maps[i] = mmap(0, 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (int i = 0; i < MAPS; i++) munmap(maps[i], 4096);
	getrusage(RUSAGE_SELF, &after);
	printf("%ld MB resident, %ld ms\n", before.ru_maxrss >> 10,
	       (after.ru_utime.tv_sec - before.ru_utime.tv_sec) * 1000 + (after.ru_utime.tv_usec - before.ru_utime.tv_usec) / 1000);
}
