/*
 * The library that `gclife record --hidden-pointers` preloads. It lists the memory that the program
 * has obtained from malloc and mmap, which libgc does not scan.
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

/* The runtime keeps this flag equal to its own process_is_sandboxed(). */
extern _Atomic bool gclife_unscanned_is_sandboxed;

typedef void unscanned_visitor(const struct unscanned *memory, void *data);

/*
 * Calls `visit` for each block and mapping. None of them can be freed during the visit. The visitor
 * may map memory, but must not call malloc.
 */
void gclife_visit_unscanned(unscanned_visitor *visit, void *data);

#endif
