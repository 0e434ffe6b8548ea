/*
 * Makes 48 MB of garbage, and treats libgc's heap in the ways that its arguments name. It prints
 * the number of its collections and the size of its heap.
 */
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MIB = 1 << 20, OBJECT = 1000, OBJECTS = 48000 };

struct cell {
	struct cell *next;
};

static char **arguments;

static int has(const char *word)
{
	for (char **argument = arguments; *argument; argument++)
		if (strcmp(*argument, word) == 0)
			return 1;
	return 0;
}

static void size_heap(void)
{
	if (has("adds"))
		GC_expand_hp(128 * MIB);
	if (has("tops-up") && GC_get_heap_size() < 4 * MIB)
		GC_expand_hp(4 * MIB - GC_get_heap_size());
#ifdef YIELDS
	if (!getenv("GC_INITIAL_HEAP_SIZE"))
		GC_expand_hp(128 * MIB);
#endif
}

int main(int count, char **words)
{
	arguments = words + (count > 0);
	if (has("maximum"))
		GC_set_max_heap_size(10 * MIB);
	if (has("no-roots"))
		GC_set_no_dls(1);
	GC_INIT();
	size_heap();
	if (has("roots")) {
		char *roots = calloc(8, MIB);
		GC_add_roots(roots, roots + 8 * MIB);
	}
	if (has("disabled"))
		GC_disable();
	struct cell *volatile kept = NULL;
	const int keeps = has("keeps-all") ? OBJECTS : 2000, sizes = has("sizes") ? 24 : 0;
	for (int i = 0; i < OBJECTS; i++) {
		/* The first few objects of different sizes each take a block of the small heap. */
		struct cell *cell = GC_MALLOC(i < sizes ? 16 * (size_t)i + 8 : OBJECT);
		if (!cell)
			return 1;
		if (i < keeps) {
			cell->next = kept;
			kept = cell;
		}
	}
	printf("%lu %zu\n", GC_get_gc_no() - 1, GC_get_heap_size() + GC_get_unmapped_bytes());
	kept = NULL;
	return 0;
}
