#include "dynamic.h"

#include <sys/mman.h>
#include <unistd.h>

static struct span span_of(const struct dl_phdr_info *module, const ElfW(Phdr) *segment)
{
	const uintptr_t start = module->dlpi_addr + segment->p_vaddr;
	return (struct span){start, start + segment->p_memsz};
}

static struct span segment_of_type(const struct dl_phdr_info *module, ElfW(Word) type)
{
	for (size_t i = 0; i < module->dlpi_phnum; i++)
		if (module->dlpi_phdr[i].p_type == type)
			return span_of(module, &module->dlpi_phdr[i]);
	return (struct span){0};
}

ElfW(Dyn) *dynamic_entry(const struct dl_phdr_info *module, ElfW(Sxword) tag)
{
	ElfW(Dyn) *entry = (void *)segment_of_type(module, PT_DYNAMIC).start;
	while (entry && entry->d_tag && entry->d_tag != tag)
		entry++;
	return entry && entry->d_tag ? entry : NULL;
}

static uintptr_t value_of(const struct dl_phdr_info *module, ElfW(Sxword) tag)
{
	const ElfW(Dyn) *entry = dynamic_entry(module, tag);
	return entry ? entry->d_un.d_val : 0;
}

/*
 * The loader adds the bias to the addresses in a dynamic section, unless the section is read-only.
 * An address below the bias has therefore not been relocated yet.
 */
static const void *address_of(const struct dl_phdr_info *module, ElfW(Sxword) tag)
{
	const uintptr_t address = value_of(module, tag), bias = module->dlpi_addr;
	return (const void *)(address && address < bias ? address + bias : address);
}

void dynamic_visit_bindings(const struct dl_phdr_info *module, binding_visitor *visit, void *data)
{
	const ElfW(Sym) *symbols = address_of(module, DT_SYMTAB);
	const char *names = address_of(module, DT_STRTAB);
	for (int is_call = 0; is_call < 2; is_call++) {
		const Elf64_Rela *all = address_of(module, is_call ? DT_JMPREL : DT_RELA);
		const size_t count =
		        value_of(module, is_call ? DT_PLTRELSZ : DT_RELASZ) / sizeof *all;
		for (size_t i = is_call ? 0 : value_of(module, DT_RELACOUNT); i < count; i++) {
			const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(all[i].r_info)];
			if (symbol != symbols)
				visit(module,
				      (struct binding){
				              names + symbol->st_name,
				              (void *)(module->dlpi_addr + all[i].r_offset),
				              is_call, symbol->st_shndx != SHN_UNDEF},
				      data);
		}
	}
}

static bool is_data(const struct dl_phdr_info *module, const void *address)
{
	for (const ElfW(Phdr) *segment = module->dlpi_phdr;
	     segment < module->dlpi_phdr + module->dlpi_phnum; segment++)
		if (segment->p_type == PT_LOAD && span_contains(span_of(module, segment), address))
			return segment->p_flags & PF_W;
	return false;
}

bool dynamic_patch(const struct dl_phdr_info *module, uintptr_t *word, uintptr_t value)
{
	const size_t size = (size_t)getpagesize();
	const struct span fixed = segment_of_type(module, PT_GNU_RELRO);
	const bool is_read_only =
	        span_contains((struct span){fixed.start & -size, fixed.end & -size}, word);
	void *page = (void *)((uintptr_t)word & -size);
	const int error = errno;
	const bool is_writable =
	        is_data(module, word) &&
	        (!is_read_only || mprotect(page, size, PROT_READ | PROT_WRITE) == 0);
	if (is_writable)
		*word = value;
	if (is_writable && is_read_only)
		mprotect(page, size, PROT_READ);
	errno = error;
	return is_writable;
}

/* The range that _dl_find_object() returns cannot be used for this; see module_segments(). */
struct span dynamic_readable_segment(const struct dl_find_object *module, uintptr_t address)
{
	struct dl_phdr_info info = {.dlpi_addr = module->dlfo_link_map->l_addr};
	const size_t count = module_segments(module, &info.dlpi_phdr);
	for (size_t i = 0; i < count; i++) {
		const ElfW(Phdr) *segment = &info.dlpi_phdr[i];
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_R &&
		    span_contains(span_of(&info, segment), (const void *)address))
			return span_of(&info, segment);
	}
	return (struct span){0};
}

static int read_loads(struct dl_phdr_info *module, __attribute__((unused)) size_t size, void *loads)
{
	*(struct loads *)loads = (struct loads){module->dlpi_adds, module->dlpi_subs};
	return 1;
}

struct loads dynamic_loads(void)
{
	struct loads loads = {0};
	dl_iterate_phdr(read_loads, &loads);
	return loads;
}
