/* Defines malloc as GC_malloc. */
#include <gc.h>
#include <stdio.h>
#include <string.h>
#include <stdlib.h>
static char boot[1 << 20] __attribute__((aligned(16)));
static size_t used;
static int ready;
void *malloc(size_t n)
{
	if (ready)
		return GC_malloc(n);
	char *p = boot + __sync_fetch_and_add(&used, (n + 31) & ~15ul);
	*(size_t *)p = n;
	return p + 16;
}
void *calloc(size_t a, size_t b)
{
	void *(*volatile m)(size_t) = malloc;
	return m(a * b);
}
void *realloc(void *p, size_t n)
{
	if (p && (char *)p >= boot && (char *)p < boot + sizeof boot) {
		size_t o = ((size_t *)p)[-2];
		return memcpy(malloc(n), p, o < n ? o : n);
	}
	return p ? GC_realloc(p, n) : malloc(n);
}
void free(void *p)
{
	(void)p;
}
int main(void)
{
	GC_INIT();
	ready = 1;
	char *volatile p;
	for (int i = 0; i < 1000000; i++)
		p = strdup("hello");
	puts("done");
	return 0;
}
