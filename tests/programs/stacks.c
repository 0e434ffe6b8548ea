/* One site, reached in ways that a stack walker can get wrong. The counts tell the ways apart. */
#include <alloca.h>
#include <gc.h>
#include <signal.h>
#include <stdlib.h>

#define FRAME __attribute__((noinline))

void *volatile sink;
static volatile int guard; /* work after each call, so that none is a tail call */

static inline __attribute__((always_inline)) void inlined(void)
{
	sink = GC_malloc(sizeof(long)); /* NOLINT: the signal is raised between allocations */
}

FRAME void leaf(void)
{
	inlined();
	guard++;
}

FRAME void left(void)
{
	leaf();
	guard += 2;
}

FRAME void right(void)
{
	leaf();
	guard += 3;
}

FRAME void stretchy(size_t size)
{
	sink = alloca(size);
	left();
	guard++;
}

FRAME int compare(const void *a, const void *b)
{
	leaf();
	return a < b;
}

FRAME void handler(int signal)
{
	leaf();
	guard += signal;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
FRAME void deep(int levels)
{
	if (levels)
		deep(levels - 1);
	else
		leaf();
	guard++;
}

FRAME void wide(void)
{
	char buffer[100000];
	sink = buffer;
	right();
	sink = NULL;
}

int main(void)
{
	GC_INIT();
	(void)signal(SIGUSR2, handler);
	for (volatile int i = 0; i < 6000; i++) {
		left();
		if (i % 2 == 0)
			right();
		if (i % 3 == 0)
			stretchy((size_t)(16 + i % 500));
		if (i % 4 == 0)
			qsort((int[]){2, 1}, 2, sizeof(int), compare);
		if (i % 5 == 0)
			(void)raise(SIGUSR2);
		if (i % 6 == 0)
			deep(500);
		if (i % 10 == 0)
			wide();
	}
}
