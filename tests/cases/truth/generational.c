/*
 * Each struct brief is reachable across exactly one collection, and for about 10 ms. In incremental mode
 * it stays marked for much longer.
 */
#include <gc.h>
#include <stdio.h>
#include <unistd.h>

struct brief {
	char pad[40];
};
struct ballast {
	struct ballast *next;
	char pad[1000];
};
struct brief *volatile slots[100];
struct ballast *ballast;
void *volatile sink;

int main(void)
{
	GC_INIT();
	for (int i = 0; i < 4000; i++) {
		struct ballast *more = GC_MALLOC(sizeof(struct ballast));
		more->next = ballast;
		ballast = more;
	}
	GC_gcollect();
	for (int round = 0; round < 100; round++) {
		for (int i = 0; i < 100; i++)
			slots[i] = GC_MALLOC(sizeof(struct brief));
		usleep(5000);
		for (GC_word number = GC_get_gc_no(); GC_get_gc_no() == number;)
			sink = GC_MALLOC_ATOMIC(500);
	}
	printf("incremental %d\n", GC_is_incremental_mode());
	return 0;
}
