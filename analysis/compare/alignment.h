/* Aligns the sites of one function in two traces, as a diff aligns the lines of two files. */
#ifndef GCLIFE_ALIGNMENT_H
#define GCLIFE_ALIGNMENT_H

#include "pairs.h"

/*
 * Both arrays have rows in the order of their lines. This appends to `pairs` the rows that resemble
 * each other, without changing that order, and removes them from the arrays.
 */
void alignment_pair(GPtrArray *before, GPtrArray *after, GArray *pairs);

#endif
