#include "amounts.h"

#include "model/model.h"

static int most_bytes_first(const void *left, const void *right)
{
	const struct amount *a = left, *b = right;
	return a->bytes == b->bytes ? strcmp(a->name, b->name) : a->bytes > b->bytes ? -1 : 1;
}

void amounts_merge(GArray *amounts)
{
	g_autoptr(GHashTable) sums = g_hash_table_new(NULL, NULL);
	FOR_EACH_ITEM (const struct amount, amount, amounts) {
		struct amount *sum = g_hash_table_lookup(sums, amount->name);
		if (sum) {
			sum->objects += amount->objects;
			sum->bytes += amount->bytes;
		} else {
			sum = &g_array_index(amounts, struct amount, g_hash_table_size(sums));
			*sum = *amount;
			g_hash_table_insert(sums, (void *)sum->name, sum);
		}
	}
	g_array_sort(g_array_set_size(amounts, g_hash_table_size(sums)), most_bytes_first);
}
