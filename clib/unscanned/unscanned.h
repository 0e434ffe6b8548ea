/*
 * The library that `gclife record --hidden-pointers` preloads. It keeps a list of the memory that
 * the program has from malloc and mmap, which libgc does not scan.
 */
#ifndef GCLIFE_UNSCANNED_H
#define GCLIFE_UNSCANNED_H

#include <stdbool.h>
#include <stddef.h>

#define UNSCANNED_FILE "gclife/unscanned.so"

struct unscanned {
	const void *start;
	size_t size;
	const void *caller;
	bool is_mapping;
};

/* Meanwhile none of it is given back. The visitor may map memory, but must not call malloc. */
void gclife_visit_unscanned(void (*visit)(const struct unscanned *memory, void *data), void *data);

#endif
