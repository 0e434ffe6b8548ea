#include "table.h"

static size_t bucket_count(const struct region *buckets)
{
	return buckets->size / sizeof(void *);
}

static struct node **bucket(const struct region *buckets, uint64_t hash)
{
	return (struct node **)buckets->start + (hash & (bucket_count(buckets) - 1));
}

static void push(const struct region *buckets, struct node *node)
{
	struct node **head = bucket(buckets, node->hash);
	node->next = *head;
	*head = node;
}

static bool grow(struct table *table)
{
	struct region larger = {0};
	if (!region_reserve(&larger, table->buckets.size ? 2 * table->buckets.size : 1))
		return false;
	for (size_t i = 0; i < bucket_count(&table->buckets); i++)
		for (struct node *node = *bucket(&table->buckets, i), *next; node; node = next) {
			next = node->next;
			push(&larger, node);
		}
	region_release(&table->buckets);
	table->buckets = larger;
	return true;
}

struct node *table_chain(const struct table *table, uint64_t hash)
{
	return table->count ? *bucket(&table->buckets, hash) : NULL;
}

bool table_add(struct table *table, struct node *node)
{
	if (table->count == bucket_count(&table->buckets) && !grow(table))
		return false;
	push(&table->buckets, node);
	table->count++;
	return true;
}

void table_clear(struct table *table)
{
	region_release(&table->buckets);
	table->count = 0;
}
