/* The thread-local note that instrumented code leaves for a hook, and how that code finds it. */
#include "base/runtime.h"

#include <errno.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

EXPORT uintptr_t gclife_note_offset(void);
uintptr_t gclife_note_offset(void)
{
	return (uintptr_t)&gclife_note - (uintptr_t)__builtin_thread_pointer();
}

EXPORT const char *gclife_release(void);
const char *gclife_release(void)
{
	return PACKAGE_VERSION;
}

/* Objects from gclife 0.1 test this symbol, and then write to gclife_note by name. */
EXPORT const char *gclife_version(void) __attribute__((alias("gclife_release")));

/* The place that the loader filled with a symbol for the executable, or null. */
static uintptr_t *binding_of(const char *symbol)
{
	const struct link_map *executable = _r_debug.r_map;
	uintptr_t values[DT_NUM] = {0};
	for (const ElfW(Dyn) *entry = executable->l_ld; entry && entry->d_tag; entry++)
		if (entry->d_tag < DT_NUM)
			values[entry->d_tag] = entry->d_un.d_ptr;
	/* The loader leaves the addresses in a read-only dynamic section relative. */
	const uintptr_t bias = values[DT_SYMTAB] < executable->l_addr ? executable->l_addr : 0;
	const Elf64_Rela *relocations = (const void *)(bias + values[DT_RELA]);
	const ElfW(Sym) *symbols = (const void *)(bias + values[DT_SYMTAB]);
	const char *names = (const char *)(bias + values[DT_STRTAB]);
	for (size_t i = values[DT_RELASZ] / sizeof *relocations; i-- > 0;) {
		const size_t index = ELF64_R_SYM(relocations[i].r_info);
		if (index && strcmp(names + symbols[index].st_name, symbol) == 0)
			return (uintptr_t *)(executable->l_addr + relocations[i].r_offset);
	}
	return NULL;
}

static bool is_read_only(uintptr_t page, size_t page_size)
{
	const ElfW(Phdr) *segments = (const void *)getauxval(AT_PHDR);
	for (size_t i = getauxval(AT_PHNUM); i-- > 0;) {
		const uintptr_t start = _r_debug.r_map->l_addr + segments[i].p_vaddr;
		if (segments[i].p_type == PT_GNU_RELRO)
			return page + page_size > start &&
			       page + page_size <= start + segments[i].p_memsz;
	}
	return false;
}

/*
 * Where such an object is linked into an executable without libgclife, bfd and gold put gclife_note
 * at the thread pointer itself. A write there would crash the program, so it must not find us.
 */
__attribute__((constructor(101))) static void hide_from_code_without_note(void)
{
	uintptr_t *binding = binding_of("gclife_version");
	if (!binding || binding_of("gclife_note"))
		return;
	const int error = errno;
	const size_t size = getauxval(AT_PAGESZ);
	const uintptr_t page = (uintptr_t)binding & -size;
	if (mprotect((void *)page, size, PROT_READ | PROT_WRITE) == 0)
		*binding = 0;
	if (is_read_only(page, size))
		mprotect((void *)page, size, PROT_READ);
	errno = error;
}
