#include "root_tables.h"

enum { FEWEST_ROOTS = 512, MOST_ROOTS = 8192, ROOTS_PER_EXCLUSION = 4 };

bool root_tables_exclusion(const struct target *target, const struct root_tables *tables,
                           size_t number, struct exclusion *exclusion)
{
	if (number >= tables->most_exclusions)
		return false;
	const uintptr_t entry = tables->exclusions + number * sizeof *exclusion;
	exclusion->start = target_valid_word(target, entry);
	exclusion->end = target_valid_word(target, entry + sizeof exclusion->start);
	return exclusion->start < exclusion->end;
}

/*
 * The tables have one of three sizes. libgc excludes GC_arrays from its roots, so the right table
 * of exclusions has a range that contains the table itself.
 */
bool root_tables_find(const struct target *target, uintptr_t top_index, struct root_tables *tables)
{
	for (size_t most = FEWEST_ROOTS; most <= MOST_ROOTS; most *= 4) {
		tables->most_roots = most;
		tables->most_exclusions = most / ROOTS_PER_EXCLUSION;
		tables->exclusions = top_index - tables->most_exclusions * sizeof(struct exclusion);
		tables->roots = tables->exclusions - most * sizeof(struct root_entry);
		for (size_t i = 0; root_tables_exclusion(target, tables, i, &tables->own); i++)
			if (tables->own.start < tables->roots && tables->own.end > top_index)
				return true;
	}
	return false;
}
