/* Forks N children, with so many live objects. With a third argument they call exec. */
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <time.h>
struct n {
	struct n *next;
	long x;
} *volatile keep;
void *volatile p;
int main(int c, char **v)
{
	GC_INIT();
	int n = atoi(v[1]);
	long live = atol(v[2]);
	for (long i = 0; i < live; i++) {
		struct n *x = GC_MALLOC(sizeof *x);
		x->next = keep;
		keep = x;
	}
	struct timespec a, b;
	clock_gettime(CLOCK_MONOTONIC, &a);
	for (int i = 0; i < n; i++) {
		if (!fork()) {
			p = GC_STRDUP("arg");
			if (c > 3)
				execl("/bin/true", "true", (char *)0);
			_exit(0);
		}
		int s;
		wait(&s);
		if (s)
			printf("status %x\n", s);
	}
	clock_gettime(CLOCK_MONOTONIC, &b);
	printf("born %ld, %.2f ms a fork\n", live + n,
	       ((b.tv_sec - a.tv_sec) * 1e3 + (b.tv_nsec - a.tv_nsec) / 1e6) / n);
}
