/* Tables of sums by name. The model has each text once, so its address tells a name apart. */
#ifndef GCLIFE_SUMS_H
#define GCLIFE_SUMS_H

#include <glib.h>

static inline GHashTable *sums_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

/* Returns the name's new sum. */
static inline double sums_add(GHashTable *sums, const char *name, double amount)
{
	double *sum = g_hash_table_lookup(sums, name);
	if (!sum)
		g_hash_table_insert(sums, (void *)name, sum = g_new0(double, 1));
	return *sum += amount;
}

#endif
