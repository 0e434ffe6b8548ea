/*
 * The order in which words on stacks are taken as holders. A snapshot is taken in the middle of an
 * allocation, when frames also point into the structures that they work on. The path should not
 * depend on that, so the word that is likeliest to hold the whole structure comes first.
 */
#ifndef GCLIFE_STACK_WORDS_H
#define GCLIFE_STACK_WORDS_H

#include "site_facts.h"

struct stack_word {
	uint32_t source, edge;
	/* The order goes by these, in turn. */
	bool is_second;     /* as its root is */
	bool is_part;       /* it leads to an array, for which another object has a name */
	uint64_t outermost; /* as its root has it */
	bool is_rare;       /* as the type that it leads to is */
};

/* `is_held` says of each node whether another points to it. */
GArray *stack_words_in_order(const struct heap_graph *graph, struct site_table *sites,
                             const bool *is_held);
/* Zero for two that are equally likely. */
int stack_words_compare(const void *left, const void *right);

#endif
