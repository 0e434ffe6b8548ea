/* A table of numbers that the collector scans in vain, and a loop that makes garbage. */
#include <gc.h>
#include <stdio.h>

struct reading {
	double time, value;
};

enum { READINGS = 500000, QUERIES = 3000000 };

static struct reading *table;
static char *volatile answer;

int main(void)
{
	GC_INIT();
	table = GC_MALLOC(READINGS * sizeof *table);
	for (int i = 0; i < READINGS; i++)
		table[i] = (struct reading){i, i % 100};
	for (int i = 0; i < QUERIES; i++) {
		answer = GC_MALLOC_ATOMIC(200);
		*answer = (char)table[i % READINGS].value;
	}
	printf("%d queries\n", QUERIES);
	return 0;
}
