#include "target_module.h"

#include <elf.h>
#include <string.h>

enum { LONGEST_SYMBOL = 4096, LARGEST_PIECE = 1024 * sizeof(Elf64_Sym) };

/* A range of memory that is read in pieces. In the calling process it is all one piece. */
struct pieces {
	uintptr_t next, end;
	size_t size; /* of the latest piece */
};

/* Returns the next piece, which lasts until the next call, or null at the end or on failure. */
static const void *next_piece(const struct target *target, struct pieces *range)
{
	static uint64_t copy[LARGEST_PIECE / sizeof(uint64_t)];
	const uintptr_t start = range->next, rest = range->end - start;
	range->size = target->is_this_process || rest < sizeof copy ? rest : sizeof copy;
	range->next += range->size;
	return rest ? target_view(target, start, copy, range->size) : NULL;
}

/* Finds the next entry with this tag from `*next` on, and moves `*next` past it. */
static bool next_entry(const struct target *target, uintptr_t *next, Elf64_Sxword tag,
                       uintptr_t *value)
{
	Elf64_Dyn copy;
	for (const Elf64_Dyn *entry;
	     *next && (entry = target_view(target, *next, &copy, sizeof copy)) && entry->d_tag;) {
		*next += sizeof copy;
		*value = entry->d_un.d_val;
		if (entry->d_tag == tag)
			return true;
	}
	return false;
}

/* Returns 0 if there is no such table. In a read-only dynamic section, addresses stay relative. */
static uintptr_t table_of(const struct target *target, const struct target_module *module,
                          Elf64_Sxword tag)
{
	uintptr_t address;
	if (!next_entry(target, &(uintptr_t){module->dynamic}, tag, &address))
		return 0;
	return address < module->bias ? address + module->bias : address;
}

static const char *text_at(const struct target *target, uintptr_t address)
{
	static char copy[LONGEST_SYMBOL];
	if (target->is_this_process)
		return (const char *)address;
	return target_string(target, address, copy, sizeof copy) ? copy : "";
}

const char *module_soname(const struct target *target, const struct target_module *module)
{
	uintptr_t offset;
	return next_entry(target, &(uintptr_t){module->dynamic}, DT_SONAME, &offset)
	               ? text_at(target, table_of(target, module, DT_STRTAB) + offset)
	               : "";
}

bool module_needs(const struct target *target, const struct target_module *module,
                  const char *prefix)
{
	const uintptr_t names = table_of(target, module, DT_STRTAB);
	for (uintptr_t next = module->dynamic, offset;
	     next_entry(target, &next, DT_NEEDED, &offset);)
		if (strncmp(text_at(target, names + offset), prefix, strlen(prefix)) == 0)
			return true;
	return false;
}

/* The pieces overlap, so that bytes which lie across the end of one piece are found in the next. */
static bool range_contains(const struct target *target, uintptr_t start, size_t length,
                           const char *bytes, size_t size)
{
	struct pieces range = {start, start + length, 0};
	for (const void *piece; (piece = next_piece(target, &range));) {
		if (memmem(piece, range.size, bytes, size))
			return true;
		if (range.next != range.end)
			range.next -= size;
	}
	return false;
}

bool module_contains_bytes(const struct target *target, const struct target_module *module,
                           const char *bytes, size_t size)
{
	Elf64_Phdr copy;
	for (size_t i = module->segment_count; i-- > 0;) {
		const Elf64_Phdr *segment =
		        target_view(target, module->segments + i * sizeof copy, &copy, sizeof copy);
		if (segment && segment->p_type == PT_LOAD &&
		    (segment->p_flags & (PF_R | PF_W)) == PF_R &&
		    range_contains(target, module->bias + segment->p_vaddr, segment->p_filesz,
		                   bytes, size))
			return true;
	}
	return false;
}

struct module_range module_segment(const struct target *target, const struct target_module *module,
                                   uint32_t type, uint32_t flags)
{
	Elf64_Phdr copy;
	for (size_t i = 0; i < module->segment_count; i++) {
		const Elf64_Phdr *segment =
		        target_view(target, module->segments + i * sizeof copy, &copy, sizeof copy);
		if (segment && segment->p_type == type && (segment->p_flags & flags) == flags)
			return (struct module_range){module->bias + segment->p_vaddr,
			                             segment->p_filesz};
	}
	return (struct module_range){0};
}

/* The linker sorts the rows of .eh_frame_hdr. Only the encodings that all linkers use are read. */
uintptr_t module_function_start(const struct target *target, const struct target_module *module,
                                uintptr_t code)
{
	enum { USUAL_ENCODINGS = 0x3b031b01, HEADER_WORDS = 3, ROW_WORDS = 2 };
	const struct module_range table = module_segment(target, module, PT_GNU_EH_FRAME, 0);
	int32_t copy[HEADER_WORDS];
	const int32_t *header = table.size >= sizeof copy
	                                ? target_view(target, table.start, copy, sizeof copy)
	                                : NULL;
	if (!header || header[0] != USUAL_ENCODINGS ||
	    (HEADER_WORDS + ROW_WORDS * (size_t)(uint32_t)header[2]) * sizeof *copy > table.size)
		return 0;
	uintptr_t found = 0;
	for (size_t low = 0, high = (uint32_t)header[2]; low < high;) {
		const size_t middle = (low + high) / 2;
		const int32_t *row = target_view(
		        target, table.start + (HEADER_WORDS + ROW_WORDS * middle) * sizeof *copy,
		        copy, sizeof *copy);
		if (!row)
			return 0;
		if (table.start + (uintptr_t)*row <= code) {
			found = table.start + (uintptr_t)*row;
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return found;
}

/* Returns an entry of a hash table. On failure it returns 1, which ends any chain. */
static uint32_t hash_entry(const struct target *target, uintptr_t table, size_t index)
{
	uint32_t copy;
	const uint32_t *entry =
	        target_view(target, table + index * sizeof copy, &copy, sizeof copy);
	return entry ? *entry : 1;
}

static uint32_t largest_entry(const struct target *target, uintptr_t table, size_t count)
{
	struct pieces range = {table, table + count * sizeof(uint32_t), 0};
	uint32_t largest = 0;
	for (const uint32_t *piece; (piece = next_piece(target, &range));)
		for (size_t i = 0; i < range.size / sizeof *piece; i++)
			largest = piece[i] > largest ? piece[i] : largest;
	return largest;
}

/*
 * Only a hash table tells how many symbols there are. The System V table has the number. In the GNU
 * table, the last symbol is at the end of the chain that starts last.
 */
static uint32_t symbol_count(const struct target *target, const struct target_module *module)
{
	enum { BUCKET_COUNT, FIRST_SYMBOL, FILTER_WORDS, HEADER_ENTRIES = 4 };
	const uintptr_t plain = table_of(target, module, DT_HASH),
	                gnu = table_of(target, module, DT_GNU_HASH);
	if (plain || !gnu)
		return plain ? hash_entry(target, plain, 1) : 0;
	const uint32_t count = hash_entry(target, gnu, BUCKET_COUNT),
	               first = hash_entry(target, gnu, FIRST_SYMBOL);
	const size_t buckets = HEADER_ENTRIES + 2 * (size_t)hash_entry(target, gnu, FILTER_WORDS);
	uint32_t last = largest_entry(target, gnu + buckets * sizeof last, count);
	while (last && !(hash_entry(target, gnu, buckets + count + last - first) & 1))
		last++;
	return last ? last + 1 : first;
}

static struct pieces symbols_of(const struct target *target, const struct target_module *module)
{
	const uintptr_t first = table_of(target, module, DT_SYMTAB);
	return (struct pieces){first, first + symbol_count(target, module) * sizeof(Elf64_Sym), 0};
}

#define FOR_EACH_SYMBOL(item, range)                                                               \
	for (const Elf64_Sym *item, *end; (item = next_piece(target, &(range)));)                  \
		for (end = item + (range).size / sizeof *item; item < end; item++)

struct module_symbol module_symbol(const struct target *target, const struct target_module *module,
                                   const char *name)
{
	const uintptr_t names = table_of(target, module, DT_STRTAB);
	struct pieces all = symbols_of(target, module);
	FOR_EACH_SYMBOL (symbol, all) {
		if (strcmp(text_at(target, names + symbol->st_name), name) != 0)
			continue;
		if (symbol->st_shndx == SHN_UNDEF)
			return (struct module_symbol){.is_imported = true};
		return (struct module_symbol){module->bias + symbol->st_value, symbol->st_size,
		                              false};
	}
	return (struct module_symbol){0};
}

const char *module_function_at(const struct target *target, const struct target_module *module,
                               uintptr_t code)
{
	const uintptr_t offset = code - module->bias;
	struct pieces all = symbols_of(target, module);
	FOR_EACH_SYMBOL (symbol, all)
		if (offset - symbol->st_value < symbol->st_size && symbol->st_shndx != SHN_UNDEF)
			return text_at(target,
			               table_of(target, module, DT_STRTAB) + symbol->st_name);
	return "";
}
