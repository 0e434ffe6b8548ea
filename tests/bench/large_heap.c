/*
 * Fills a hash table with 20 million objects of two types, which take about 1 GB of the heap. It
 * then prints a line, and waits for the end of its input.
 */
#include <gc.h>
#include <stdio.h>
#include <string.h>

enum { ENTRIES = 10 * 1000 * 1000, BUCKETS = 1 << 21 };

struct name {
	char text[47];
};

struct entry {
	struct entry *next;
	struct name *name;
	long numbers[3];
};

struct entry **table;

int main(void)
{
	GC_INIT();
	GC_disable();
	table = GC_MALLOC(BUCKETS * sizeof(struct entry *));
	for (unsigned i = 0; i < ENTRIES; i++) {
		struct entry *entry = GC_NEW(struct entry),
		             **bucket = &table[i * 2654435761U % BUCKETS];
		entry->name = memset(GC_NEW_ATOMIC(struct name), 'x', sizeof(struct name));
		entry->next = *bucket;
		*bucket = entry;
	}
	GC_enable();
	puts("");
	(void)fflush(stdout);
	while (getchar() != EOF)
		continue;
	return 0;
}
