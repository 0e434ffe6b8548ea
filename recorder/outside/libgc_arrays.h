/*
 * Finds libgc's private variable GC_arrays in another process, without symbols.
 *
 * It ends in the top index of the heap, which has a shape that nothing else has. The tables of
 * roots and of exclusions come just before that. The free lists and the valid offsets of pointers
 * lie at fixed distances from each other, and the table of kinds points to them. Each part is
 * proved by its contents. docs/architecture.md lists the proofs.
 */
#ifndef GCLIFE_LIBGC_ARRAYS_H
#define GCLIFE_LIBGC_ARRAYS_H

#include "inspect/root_tables.h"
#include "modules.h"

enum { GRANULE = 16, MOST_KINDS = 32, LARGEST_BLOCK_BITS = 16 };

/* These addresses do not change while the process runs. */
struct libgc_arrays {
	uintptr_t top_index;
	uintptr_t empty_bottom; /* the bottom index for all addresses that are not in the heap */
	unsigned block_bits;
	struct root_tables tables;
	struct range variables; /* the part before the free lists */
	uintptr_t kinds;
	size_t kind_words; /* the size of an entry of the table of kinds */
	uintptr_t valid_offsets;
	unsigned copies; /* how many copies of libgc the process has started */
};

bool libgc_arrays_find(struct libgc_arrays *arrays, const struct image *image,
                       const GArray *modules, GError **error);

/* Returns the number of free lists that each kind has: one for each size of small object. */
static inline size_t libgc_list_count(const struct libgc_arrays *arrays)
{
	return ((size_t)1 << arrays->block_bits) / 2 / GRANULE + 1;
}

/* The rest read what may change, so a running process must be stopped. */

/* Sets the address of each kind's array of free lists, and returns the number of kinds. */
unsigned libgc_read_kinds(const struct libgc_arrays *arrays, const struct image *image,
                          uintptr_t lists[MOST_KINDS]);
/* Appends the ranges that libgc does not scan. */
void libgc_read_exclusions(const struct libgc_arrays *arrays, const struct image *image,
                           GArray *ranges);
/*
 * Appends the registered roots. Returns true if libgc registers the data of all modules, which it
 * does afresh in each collection.
 */
bool libgc_read_roots(const struct libgc_arrays *arrays, const struct image *image, GArray *ranges);

#endif
