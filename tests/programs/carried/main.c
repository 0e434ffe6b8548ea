/*
 * A program whose reports need every sort of name: of inlined and wrapped calls, of a library's
 * functions, of types and fields, and of variables. With an argument, it allocates, prints an empty
 * line and waits for a line of input, again and again.
 */
#include "store.h"

#include <gc.h>
#include <stdio.h>
#include <stdlib.h>

const char *volatile secret = "a secret that no trace may have";
struct entry *recent;

static inline __attribute__((always_inline)) void remember(int number)
{
	struct entry *entry = GC_MALLOC(sizeof *entry);
	entry->next = recent;
	entry->text = store_alloc(24 + number % 2);
	recent = entry;
}

static __attribute__((noinline)) void work(void)
{
	for (int i = 0; i < 300; i++) {
		remember(i);
		store_add();
	}
}

int main(int count, __attribute__((unused)) char **arguments)
{
	char line[64];
	GC_INIT();
	*(void *volatile *)malloc(sizeof(void *)) = GC_MALLOC(4000);
	do {
		work();
		GC_gcollect();
	} while (count > 1 && puts("") >= 0 && !fflush(stdout) && fgets(line, sizeof line, stdin));
	return !secret;
}
