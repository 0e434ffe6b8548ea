/*
 * Orders the pointers on stacks by how likely each is to be an object's real holder. A snapshot is
 * taken in the middle of an allocation, when frames also point into the structures that they are
 * working on. Paths should not depend on that, so the word most likely to hold a whole structure
 * comes first.
 */
#ifndef GCLIFE_STACK_WORDS_H
#define GCLIFE_STACK_WORDS_H

#include "site_facts.h"

struct stack_word {
	uint32_t source, edge;
	/* The sort keys, the most significant first. */
	bool is_second;     /* copied from its root */
	bool is_part;       /* it points to an array that another object also holds */
	uint64_t outermost; /* copied from its root */
	bool is_rare;       /* the type that it points to is rare */
};

/* `is_held[n]` is true if another node points to node n. */
GArray *stack_words_in_order(const struct heap_graph *graph, struct site_table *sites,
                             const bool *is_held);
/* Returns 0 for two words that are equally likely. */
int stack_words_compare(const void *left, const void *right);

#endif
