/* Sums objects and bytes by a pair of numbers, such as a site and a set of roots. */
#ifndef GCLIFE_PAIR_COUNTS_H
#define GCLIFE_PAIR_COUNTS_H

#include "heap_graph.h"

enum { PAIR_CACHE_BITS = 12 };

struct pair_count {
	uint32_t first, second;
	uint64_t objects, bytes;
};

struct pair_counts {
	GPtrArray *all; /* of struct pair_count, in the order in which they were first counted */
	GHashTable *known;
	struct pair_count *cache[1 << PAIR_CACHE_BITS];
};

struct pair_counts *pair_counts_new(void);
void pair_counts_free(struct pair_counts *counts);
/* This is the slow path of pair_counts_add(). */
struct pair_count *pair_counts_find(struct pair_counts *counts, uint32_t first, uint32_t second);

static inline uint32_t pair_hash(uint32_t first, uint32_t second)
{
	return (uint32_t)(((uint64_t)first << 32 | second) * 0x9e3779b97f4a7c15 >> 32);
}

static inline void pair_counts_add(struct pair_counts *counts, uint32_t first, uint32_t second,
                                   struct weight weight)
{
	struct pair_count **count =
	        &counts->cache[pair_hash(first, second) >> (32 - PAIR_CACHE_BITS)];
	if (G_UNLIKELY(!*count || (*count)->first != first || (*count)->second != second))
		*count = pair_counts_find(counts, first, second);
	(*count)->objects += weight.objects;
	(*count)->bytes += weight.bytes;
}

#endif
