/* A chained hash table of nodes that the caller embeds and keeps. Needs the records lock. */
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

/* The chain in which nodes with this hash lie, among others. */
struct node *table_chain(const struct table *table, uint64_t hash);
bool table_add(struct table *table, struct node *node);
void table_clear(struct table *table);

#endif
