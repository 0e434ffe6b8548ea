/*
 * Changes one of libgc's settings after its free lists are in use, in the way that the argument
 * names. It prints the sizes that libgc then hands out, and how much of a list has survived.
 */
#define GC_THREADS
#include <gc.h>
#include <stdio.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { COUNT = 200000 };
struct cell {
	struct cell *next;
	long value;
	long spare[2];
};
static struct cell *head;

static void allocate(void)
{
	size_t bytes = 0;
	long intact = 0;
	head = NULL;
	for (long i = 0; i < COUNT; i++) {
		bytes += GC_size(GC_MALLOC(24)) + GC_size(GC_MALLOC_ATOMIC(16));
		struct cell *cell = GC_NEW(struct cell);
		bytes += GC_size(cell);
		cell->value = i;
		GC_ptr_store_and_dirty(&cell->next, head);
		head = cell;
	}
	for (const struct cell *cell = head; cell && cell->value == COUNT - 1 - intact;
	     cell = cell->next)
		intact++;
	printf("%zu bytes a round, %ld intact\n", bytes / COUNT, intact);
}

int main(int argc, char **argv)
{
	const char *way = argv[argc - 1];
	GC_set_all_interior_pointers(strcmp(way, "off") == 0);
	GC_INIT();
	allocate();
	if (strcmp(way, "variable") == 0) {
		GC_all_interior_pointers = 1;
	} else if (strcmp(way, "manual") == 0) {
		GC_set_manual_vdb_allowed(1);
		GC_enable_incremental();
	} else {
		GC_set_all_interior_pointers(strcmp(way, "on") == 0);
	}
	allocate();
}
