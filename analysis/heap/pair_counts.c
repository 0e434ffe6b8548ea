#include "pair_counts.h"

static guint count_hash(const void *data)
{
	const struct pair_count *count = data;
	return pair_hash(count->first, count->second);
}

static gboolean count_equal(const void *left, const void *right)
{
	const struct pair_count *a = left, *b = right;
	return a->first == b->first && a->second == b->second;
}

struct pair_counts *pair_counts_new(void)
{
	struct pair_counts *counts = g_new0(struct pair_counts, 1);
	counts->all = g_ptr_array_new_with_free_func(g_free);
	counts->known = g_hash_table_new(count_hash, count_equal);
	return counts;
}

void pair_counts_free(struct pair_counts *counts)
{
	g_hash_table_unref(counts->known);
	g_ptr_array_unref(counts->all);
	g_free(counts);
}

struct pair_count *pair_counts_find(struct pair_counts *counts, uint32_t first, uint32_t second)
{
	const struct pair_count wanted = {first, second, 0, 0};
	struct pair_count *count = g_hash_table_lookup(counts->known, &wanted);
	if (!count) {
		g_ptr_array_add(counts->all, count = g_memdup2(&wanted, sizeof wanted));
		g_hash_table_add(counts->known, count);
	}
	return count;
}
