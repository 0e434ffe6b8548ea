/*
 * usage: batch ROWS [quietly]
 * Builds a table, drops it, and ends with almost nothing alive. It prints the table's bytes.
 * Unless it is to run quietly, it collects while the table is whole.
 */
#define GC_THREADS
#include <gc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct row {
	struct row *next;
	char cells[120];
};

struct setting {
	char text[40];
};

struct summary {
	char text[1000];
};

struct row *table;
struct setting *settings[100];
struct summary *summaries[50];

static void *build(void *count)
{
	for (long i = 0; i < *(long *)count; i++) {
		struct row *row = GC_NEW(struct row);
		row->next = table;
		table = row;
	}
	return NULL;
}

int main(int count, char **arguments)
{
	long rows = count > 1 ? strtol(arguments[1], NULL, 10) : 0, quarter = rows / 4;
	pthread_t thread;
	GC_INIT();
	for (int i = 0; i < 100; i++)
		settings[i] = GC_NEW(struct setting);
	printf("%zu\n", (size_t)rows * sizeof(struct row));
	pthread_create(&thread, NULL, build, &quarter);
	pthread_join(thread, NULL);
	rows -= quarter;
	build(&rows);
	if (count < 3)
		GC_gcollect();
	/* The rows are unlinked one by one, so that a stale word can keep only one. */
	for (struct row *row; (row = table); row->next = NULL)
		table = row->next;
	for (int i = 0; i < 50; i++)
		summaries[i] = GC_NEW(struct summary);
}
