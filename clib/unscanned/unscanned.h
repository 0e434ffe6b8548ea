/*
 * The library that `gclife record --hidden-pointers` preloads. It keeps a list of the memory that
 * the program has from malloc and mmap, which libgc does not scan.
 */
#ifndef GCLIFE_UNSCANNED_H
#define GCLIFE_UNSCANNED_H

#include <stdbool.h>
#include <stddef.h>

struct unscanned {
	const void *start;
	size_t size;
	const void *caller;
	bool is_mapping;
};

/* The runtime keeps this equal to its process_is_sandboxed(). */
extern _Atomic bool gclife_unscanned_is_sandboxed;

typedef void unscanned_visitor(const struct unscanned *memory, void *data);

/* Meanwhile none of it is given back. The visitor may map memory, but must not call malloc. */
void gclife_visit_unscanned(unscanned_visitor *visit, void *data);

#endif
