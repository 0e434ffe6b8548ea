/* A set of numbers other than 0, in memory that libgc does not scan. */
#ifndef GCLIFE_WORD_SET_H
#define GCLIFE_WORD_SET_H

#include "memory.h"

#include <stdint.h>

struct word_set {
	struct region slots;
	size_t capacity, count;
};

/* False if it was there, or without memory. */
bool word_set_add(struct word_set *set, uint64_t word);
bool word_set_has(const struct word_set *set, uint64_t word);
void word_set_clear(struct word_set *set);

#endif
