/* The library of main.c. */
#include "store.h"

#include <gc.h>

static struct {
	long count;
	struct entry *first;
} shelf;

void *store_alloc(size_t size)
{
	return GC_MALLOC_ATOMIC(size);
}

void store_add(void)
{
	struct entry *entry = GC_MALLOC(sizeof *entry);
	entry->next = shelf.first;
	shelf.first = entry;
	shelf.count++;
}
