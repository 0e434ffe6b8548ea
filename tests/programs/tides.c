/* A live set that rises and falls in phases, with garbage of several sizes throughout. */
#include <gc.h>
#include <stdio.h>

struct cell {
	struct cell *next;
	char *text;
};

static struct cell *kept[64];
static void *volatile last;

static void churn(long rounds)
{
	for (long i = 0; i < rounds; i++)
		last = i % 3 ? GC_MALLOC(24 + 16 * (size_t)(i % 5)) : GC_MALLOC_ATOMIC(100);
}

int main(void)
{
	static const long heights[] = {30000, 150000, 10000, 80000, 200000, 20000};
	GC_INIT();
	for (int phase = 0; phase < 6; phase++) {
		for (long i = 0; i < heights[phase]; i++) {
			struct cell *cell = GC_NEW(struct cell);
			*cell = (struct cell){kept[i % 64], GC_MALLOC_ATOMIC(40)};
			kept[i % 64] = cell;
			churn(2);
		}
		churn(600000);
		for (int i = 0; i < 64; i++)
			kept[i] = NULL;
		churn(200000);
	}
	puts("done");
	return 0;
}
