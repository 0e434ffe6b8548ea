/* Objects with known lives: one dies at once, one after three collections and 300 ms. */
#include <gc.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

struct brief {
	long number;
};

struct lasting {
	long number;
};

void *volatile kept[1000];

static long now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

int main(void)
{
	long longest = 0;
	GC_INIT();
	for (int i = 0; i < 1000; i++)
		kept[i] = GC_NEW(struct lasting);
	for (int round = 0; round < 3; round++) {
		usleep(100 * 1000);
		const long woken = now();
		GC_FREE(GC_NEW(struct brief));
		GC_gcollect();
		const long taken = now() - woken;
		longest = taken > longest ? taken : longest;
	}
	printf("%ld\n", longest);
	for (int i = 0; i < 1000; i++)
		kept[i] = NULL;
	GC_gcollect();
}
