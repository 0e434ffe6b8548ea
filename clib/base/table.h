/*
 * A chained hash table. The caller embeds a node in each item, and owns the items' memory. All
 * functions need the records lock.
 */
#ifndef GCLIFE_TABLE_H
#define GCLIFE_TABLE_H

#include "memory.h"

#include <stdint.h>

struct node {
	struct node *next;
	uint64_t hash;
};

struct table {
	struct region buckets;
	size_t count;
};

/* Returns the first node of the chain for this hash. The chain may hold other hashes too. */
struct node *table_chain(const struct table *table, uint64_t hash);
/* Returns false if there is no memory to grow the table. */
bool table_add(struct table *table, struct node *node);
void table_clear(struct table *table);

#endif
