#include "symbol_table.h"

static int best_last(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;
	return a->range.start != b->range.start ? range_by_start(a, b) : a->rank - b->rank;
}

GArray *symbol_table_read(Dwfl_Module *file)
{
	GArray *table = g_array_new(FALSE, FALSE, sizeof(struct symbol));
	for (int i = dwfl_module_getsymtab(file) - 1; i > 0; i--) {
		GElf_Sym entry;
		GElf_Addr start;
		GElf_Word section;
		const char *name =
		        dwfl_module_getsym_info(file, i, &entry, &start, &section, NULL, NULL);
		if (!name || !*name || !entry.st_size || section == SHN_UNDEF ||
		    GELF_ST_TYPE(entry.st_info) == STT_OBJECT ||
		    GELF_ST_TYPE(entry.st_info) == STT_TLS)
			continue;
		const int binding = GELF_ST_BIND(entry.st_info);
		const struct symbol symbol = {{start, start + entry.st_size},
		                              name,
		                              (binding != STB_LOCAL) + (binding == STB_GLOBAL)};
		g_array_append_val(table, symbol);
	}
	g_array_sort(table, best_last);
	return table;
}
