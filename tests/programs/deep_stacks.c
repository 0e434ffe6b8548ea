/* Allocates at each of 3,000 levels of two recursions, by turns, on the way out. */
#include <gc.h>

enum { DEPTH = 3000, ROUNDS = 3 };

static void *volatile newest;

static void *leaf(void)
{
	return newest = GC_MALLOC(16);
}

/* NOLINTBEGIN(misc-no-recursion) */
static void first(int depth)
{
	if (depth > 1)
		first(depth - 1);
	leaf();
}

static void second(int depth)
{
	if (depth > 1)
		second(depth - 1);
	leaf();
}
/* NOLINTEND(misc-no-recursion) */

int main(void)
{
	GC_INIT();
	for (int i = 0; i < ROUNDS; i++) {
		first(DEPTH);
		second(DEPTH);
	}
	return 0;
}
