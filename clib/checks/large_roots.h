/* Lists the large roots that are not stacks, and estimates how many pointers each one holds. */
#ifndef GCLIFE_LARGE_ROOTS_H
#define GCLIFE_LARGE_ROOTS_H

#include "root_range.h"

/* Remembers who gave a range to GC_add_roots(). The caller must hold no lock. */
void large_roots_note_registration(const void *start, const void *end);
/* Needs libgc's lock, with the world stopped. */
void large_roots_find(struct root_ranges ranges);
/* Writes what was found last. Needs libgc's lock and the records lock. */
void large_roots_write(uint64_t inventory);

#endif
