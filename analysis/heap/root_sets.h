/*
 * Sets of roots. A set is known by a number, and equal sets have the same number, so an object
 * needs only four bytes to name all the roots that reach it.
 */
#ifndef GCLIFE_ROOT_SETS_H
#define GCLIFE_ROOT_SETS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * The sets get a limited amount of memory. Once that is used up, an operation whose result would be
 * a new set returns ROOTS_UNLISTED, and so does any operation on ROOTS_UNLISTED.
 */
enum { ROOTS_NONE, ROOTS_UNLISTED };

/* The roots are numbered from 0. The numbers of sets stay below 2^30. */
struct root_sets *root_sets_new(uint32_t roots);
void root_sets_free(struct root_sets *sets);

/* Returns the set that has only this root. It never returns ROOTS_UNLISTED. */
uint32_t root_sets_single(struct root_sets *sets, uint32_t root);
uint32_t root_sets_union(struct root_sets *sets, uint32_t a, uint32_t b);
uint32_t root_sets_intersection(struct root_sets *sets, uint32_t a, uint32_t b);
/* ROOTS_UNLISTED includes every set, and is included in no other. */
bool root_sets_includes(const struct root_sets *sets, uint32_t set, uint32_t subset);
/* Returns a new array of uint32_t in ascending order, which is empty for ROOTS_UNLISTED. */
GArray *root_sets_members(const struct root_sets *sets, uint32_t set);

#endif
