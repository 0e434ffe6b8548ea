#include "exports.h"

#include "dynamic.h"
static const void *table_of(const struct link_map *map, ElfW(Sxword) tag)
{
	return dynamic_address(dynamic_entry_from(map->l_ld, tag), map->l_addr);
}

static const char *text_at(const struct link_map *map, size_t offset)
{
	return (const char *)table_of(map, DT_STRTAB) + offset;
}

const char *exports_library_name(const struct link_map *map)
{
	const ElfW(Dyn) *entry = dynamic_entry_from(map->l_ld, DT_SONAME);
	return entry ? text_at(map, entry->d_un.d_val) : "";
}

bool exports_needs(const struct link_map *map, const char *library)
{
	for (ElfW(Dyn) *entry = map->l_ld; (entry = dynamic_entry_from(entry, DT_NEEDED)); entry++)
		if (text_starts_with(text_at(map, entry->d_un.d_val), library))
			return true;
	return false;
}

/* Only a hash table tells. In GNU's, the last symbol ends the chain that starts last. */
static uint32_t symbol_count(const struct link_map *map)
{
	const uint32_t *plain = table_of(map, DT_HASH);
	const struct {
		uint32_t buckets, first_symbol, filter_words, shift;
		ElfW(Addr) filter[];
	} *gnu = table_of(map, DT_GNU_HASH);
	if (plain || !gnu)
		return plain ? plain[1] : 0;
	const uint32_t *buckets = (const void *)(gnu->filter + gnu->filter_words);
	uint32_t last = 0;
	for (uint32_t i = 0; i < gnu->buckets; i++)
		last = buckets[i] > last ? buckets[i] : last;
	while (last && !(buckets[gnu->buckets + last - gnu->first_symbol] & 1))
		last++;
	return last ? last + 1 : gnu->first_symbol;
}

#define FOR_EACH_SYMBOL(item, map)                                                                 \
	for (const ElfW(Sym) *item = table_of(map, DT_SYMTAB), *end = item + symbol_count(map);    \
	     item < end; item++)

static const ElfW(Sym) *symbol_named(const struct link_map *map, const char *name)
{
	const char *names = text_at(map, 0);
	FOR_EACH_SYMBOL (symbol, map)
		if (strcmp(names + symbol->st_name, name) == 0)
			return symbol;
	return NULL;
}

bool exports_imports(const struct link_map *map, const char *name)
{
	const ElfW(Sym) *symbol = symbol_named(map, name);
	return symbol && symbol->st_shndx == SHN_UNDEF;
}

const void *exports_find(const struct link_map *map, const char *name)
{
	const ElfW(Sym) *symbol = symbol_named(map, name);
	return symbol && symbol->st_shndx != SHN_UNDEF
	               ? (const void *)(map->l_addr + symbol->st_value)
	               : NULL;
}

const char *exports_function_at(const struct link_map *map, const void *code)
{
	FOR_EACH_SYMBOL (symbol, map)
		if (symbol->st_shndx != SHN_UNDEF &&
		    (uintptr_t)code - map->l_addr - symbol->st_value < symbol->st_size)
			return text_at(map, symbol->st_name);
	return NULL;
}
