/*
 * The values in the events about what burdens the collector apart from live objects: roots, stacks,
 * its lock, false pointers, and disabled collection. docs/trace-format.md describes the events.
 */
#ifndef GCLIFE_OVERHEAD_WIRE_H
#define GCLIFE_OVERHEAD_WIRE_H

#include <stdint.h>

/* The values of root_range.kind. */
enum wire_root {
	WIRE_ROOT_STATIC,     /* a module's data */
	WIRE_ROOT_REGISTERED, /* memory that the program gave to GC_add_roots() */
	WIRE_ROOT_PUSHED,     /* memory that the program pushes in each collection */
	WIRE_ROOTS
};

/* Large roots are examined in pieces of this size. A smaller range gets no `root_range` event. */
enum { WIRE_ROOT_PIECE = 64 * 1024 };

/* Of a deeper stack, `stack_group` has only this many of the innermost and outermost frames. */
enum { WIRE_INNER_FRAMES = 32, WIRE_OUTER_FRAMES = 8 };

/* Returns the bytes of the pages that a stack's used part touches. */
static inline uint64_t wire_stack_pages(uint64_t start, uint64_t end, uint64_t page)
{
	return ((end + page - 1) & -page) - (start & -page);
}

/* The values of disabled.means, which say how collection was turned off. */
enum wire_disabling {
	WIRE_DISABLED_SOMEHOW,
	WIRE_DISABLED_BY_CALL,        /* GC_disable() */
	WIRE_DISABLED_BY_ENVIRONMENT, /* GC_DONT_GC */
	WIRE_DISABLED_AUTOMATIC,      /* GC_set_disable_automatic_collection() */
	WIRE_DISABLINGS
};

/* An entry in the words of false_pointers. */
struct wire_false_pointer {
	uint64_t address;   /* of the word */
	uint64_t object_id; /* of the object that contains the word, or 0 if that is a root */
};

#endif
