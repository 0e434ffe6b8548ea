/* Reads the names that an interpreter gave to a snapshot's variables and fields. */
#ifndef GCLIFE_LABELS_H
#define GCLIFE_LABELS_H

#include "root_names.h"

struct label {
	uint32_t node;
	uint32_t word;   /* of a field */
	uint32_t number; /* of a variable's root, from 1; or of a field's name in graph->labels */
};

struct labels {
	GArray *variables, *fields; /* the first also has the values of dynamic bindings */
	uint8_t *flags;             /* by node; null without any labels */
};

enum {
	LABELS_IS_VARIABLE = 1,
	LABELS_HAS_FIELDS = 2,
	LABELS_IS_BOUND = 4,
	LABELS_HAS_BINDINGS = 8
};

/* Adds a root for each variable. */
struct labels labels_read(struct heap_graph *graph, const struct snapshot *snapshot,
                          struct root_names *names);
void labels_clear(struct labels *labels);
/* Returns the value for `graph->words`: the word's label if it has one, and otherwise its index. */
uint64_t labels_word(const struct labels *labels, uint32_t node, uint64_t word);

static inline bool labels_say(const struct labels *labels, uint64_t node, unsigned flag)
{
	return labels->flags && labels->flags[node] & flag;
}

#endif
