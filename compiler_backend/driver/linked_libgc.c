#include "linked_libgc.h"

#include "failure.h"
#include "file_search.h"
#include "install_paths.h"
#include "libgc_sign.h"
#include "linked_table.h"
#include "parse/lexer.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

/* Every libgc has ANCHOR. The runtime needs all of NEEDED, even if the program does not. */
#define ANCHOR "GC_get_version"
#define NEEDED TEXTS(ANCHOR, "GC_get_debug_header_size", "GC_realloc", "GC_set_on_collection_event")

#define VARIABLES TEXTS("GC_arrays", "GC_parallel", "GC_dont_gc", "GC_all_interior_pointers")

struct symbol {
	const char *name; /* interned */
	bool is_local, is_code, is_bss;
	unsigned long long address, size;
};

bool linked_libgc_is_in(const char *path)
{
	return !text_matches("(^|/)libgc(-\\w+)?\\.so[^/]*$", path) &&
	       file_contains(path, LIBGC_SIGN);
}

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct symbol *)left)->name, ((const struct symbol *)right)->name);
}

static int by_address(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;
	return a->address == b->address ? by_name(a, b) : a->address < b->address ? -1 : 1;
}

/* On aarch64, names that begin with $ only mark where code or data begins. */
static void read_symbols(GArray *symbols, Elf *elf, Elf_Scn *section, size_t names)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym entry;
	GElf_Shdr home;
	for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
		const char *name = elf_strptr(elf, names, entry.st_name);
		const int binding = GELF_ST_BIND(entry.st_info);
		if (!name || !*name || *name == '$' || entry.st_shndx == SHN_UNDEF ||
		    !gelf_getshdr(elf_getscn(elf, entry.st_shndx), &home))
			continue;
		/* In a newer lld, a wrapped function becomes weak, like the table's reference to
		 * it. */
		const bool is_stranger = binding == STB_WEAK && !g_str_has_prefix(name, "GC_");
		const struct symbol symbol = {g_intern_string(name),
		                              binding == STB_LOCAL,
		                              home.sh_flags & SHF_EXECINSTR && !is_stranger,
		                              home.sh_type == SHT_NOBITS,
		                              entry.st_value,
		                              entry.st_size};
		g_array_append_val(symbols, symbol);
	}
}

/* Returns the symbols that a file defines in its table of that type, sorted by address. */
static GArray *symbols_of(const char *path, GElf_Word table, GError **error)
{
	const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	if (descriptor < 0) {
		fail(error, "%s: %s", path, g_strerror(errno));
		return NULL;
	}
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
	GArray *symbols = g_array_new(FALSE, FALSE, sizeof(struct symbol));
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == table)
			read_symbols(symbols, elf, section, header.sh_link);
	elf_end(elf);
	close(descriptor);
	g_array_sort(symbols, by_address);
	return symbols;
}

static const struct symbol *find(const GArray *symbols, const char *name)
{
	for (unsigned i = 0; i < symbols->len; i++)
		if (strcmp(g_array_index(symbols, struct symbol, i).name, name) == 0)
			return &g_array_index(symbols, struct symbol, i);
	return NULL;
}

static bool is_libgcs(const struct symbol *symbol)
{
	return g_str_has_prefix(symbol->name, "GC_");
}

/*
 * Finds one end of libgc's code, which is contiguous. Only a few static functions within it have
 * names without GC_.
 */
static const struct symbol *last_of_libgc(const GArray *symbols, const struct symbol *from,
                                          int step)
{
	enum { MOST_STRANGERS = 24 };
	const struct symbol *first = (const void *)symbols->data, *last = from;
	for (const struct symbol *at = from;
	     at > first && at + 1 < first + symbols->len && labs(at - last) < MOST_STRANGERS;
	     at += step) {
		if (!at->is_code || !(at->is_local || is_libgcs(at)))
			break;
		last = is_libgcs(at) && !strstr(at->name, ".cold") ? at : last;
	}
	return last;
}

static void add_row(GString *table, const char *name, const char *address, unsigned long long size)
{
	g_string_append_printf(table,
	                       ".quad 1f, %s, %llu\n"
	                       ".pushsection .rodata\n1: .asciz \"%s\"\n.popsection\n",
	                       address, size, name);
}

/* The reference is weak and hidden, so that it is null if the symbol is static. */
static void add_symbol(struct linked_libgc *libgc, const struct symbol *symbol, bool is_hooked)
{
	const char *name = symbol->name;
	g_autofree char *reference = g_strconcat(is_hooked ? "__real_" : "", name, NULL);
	g_string_append_printf(libgc->table, ".weak %s\n.hidden %s\n", reference, reference);
	add_row(libgc->table, name, reference, symbol->size);
	if (is_hooked)
		g_string_append_printf(libgc->options, ",--wrap=%s,-u,%s", name, name);
}

static bool has_libgc_beside(const GArray *symbols, unsigned index, unsigned step)
{
	enum { NEAR = 8 };
	for (int i = 0; i < NEAR && (index += step) < symbols->len; i++)
		if (is_libgcs(&g_array_index(symbols, struct symbol, index)))
			return true;
	return false;
}

/* This variable is static, so the table locates it by its distance from GC_arrays. */
static void add_mmap_hint(GString *table, const GArray *symbols)
{
	const struct symbol *arrays = find(symbols, "GC_arrays");
	for (unsigned i = 0; arrays && arrays->is_bss && !arrays->is_local && i < symbols->len;
	     i++) {
		const struct symbol *symbol = &g_array_index(symbols, struct symbol, i);
		if (!symbol->is_bss || !symbol->is_local ||
		    !strstr(symbol->name, LINKED_MMAP_HINT) || !has_libgc_beside(symbols, i, 1) ||
		    !has_libgc_beside(symbols, i, -1U))
			continue;
		g_autofree char *address = g_strdup_printf(
		        "GC_arrays + (%lld)", (long long)(symbol->address - arrays->address));
		add_row(table, LINKED_MMAP_HINT, address, symbol->size);
		return;
	}
}

static void write_table(struct linked_libgc *libgc, GArray *symbols, const GArray *hooks)
{
	const struct symbol *anchor = find(symbols, ANCHOR),
	                    *last = last_of_libgc(symbols, anchor, 1);
	g_string_append_printf(libgc->table,
	                       ".data\n.balign 8\n.globl " LINKED_TABLE "\n" LINKED_TABLE ":\n"
	                       ".quad " ANCHOR " - %llu, " ANCHOR " + %llu\n",
	                       anchor->address - last_of_libgc(symbols, anchor, -1)->address,
	                       last->address + last->size - anchor->address);
	add_mmap_hint(libgc->table, symbols);
	g_array_sort(symbols, by_name);
	for (unsigned i = 0; i < symbols->len; i++) {
		const struct symbol *symbol = &g_array_index(symbols, struct symbol, i);
		g_autofree char *hook = g_strconcat("__wrap_", symbol->name, NULL);
		if (symbol->is_code ? is_libgcs(symbol) && !strpbrk(symbol->name, ".@")
		                    : g_strv_contains(VARIABLES, symbol->name))
			add_symbol(libgc, symbol, find(hooks, hook));
	}
	g_string_append(libgc->table,
	                ".quad 0, 0, 0\n.size " LINKED_TABLE ", . - " LINKED_TABLE "\n");
}

bool linked_libgc_read(struct linked_libgc *libgc, const char *path, GError **error)
{
	g_autofree char *runtime = install_path(INSTALL_LIBRARIES, "libgclife.so");
	g_autoptr(GArray) symbols = symbols_of(path, SHT_SYMTAB, error);
	g_autoptr(GArray) hooks = symbols ? symbols_of(runtime, SHT_DYNSYM, error) : NULL;
	if (!hooks)
		return false;
	*libgc = (struct linked_libgc){g_string_new(".section .note.GNU-stack, \"\", %progbits\n"),
	                               g_string_new("-Wl,--no-gc-sections"),
	                               find(symbols, "GC_init")};
	for (const char *const *name = NEEDED; *name; name++) {
		g_string_append_printf(libgc->options, ",-u,%s", *name);
		libgc->is_whole &= find(symbols, *name) != NULL;
	}
	if (libgc->is_whole)
		write_table(libgc, symbols, hooks);
	return true;
}

void linked_libgc_clear(struct linked_libgc *libgc)
{
	if (libgc->table) {
		g_string_free(libgc->table, TRUE);
		g_string_free(libgc->options, TRUE);
	}
	*libgc = (struct linked_libgc){0};
}
