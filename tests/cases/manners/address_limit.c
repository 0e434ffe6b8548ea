/* Keeps as many objects as it is told, and says if memory runs out. */
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>
struct n {
	struct n *next;
	long x;
} *volatile keep;
int main(int c, char **v)
{
	GC_INIT();
	long n = atol(v[1]);
	for (long i = 0; i < n; i++) {
		struct n *x = GC_MALLOC(sizeof *x);
		if (!x) {
			printf("OOM at %ld\n", i);
			return 1;
		}
		x->next = keep;
		keep = x;
	}
	puts("done");
}
