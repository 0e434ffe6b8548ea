/*
 * Memory for many small things that are all freed together. Things that are allocated one after
 * the other lie side by side, so a loop over them reads memory in order.
 */
#ifndef GCLIFE_ARENA_H
#define GCLIFE_ARENA_H

#include <glib.h>

/* An arena with all members zero is empty. */
struct arena {
	GSList *blocks;
	char *next;
	size_t left, total;
};

/* Returns a copy of the bytes, which is aligned for a pointer or a double. */
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
void arena_clear(struct arena *arena);

#endif
