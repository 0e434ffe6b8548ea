#include "span.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>
#include <sys/auxv.h>

BEFORE_SANITIZERS bool module_find(const void *address, struct dl_find_object *found)
{
	return _dl_find_object((void *)(uintptr_t)address, found) == 0;
}

BEFORE_SANITIZERS struct span module_span(const void *address)
{
	struct dl_find_object found;
	if (!module_find(address, &found))
		return (struct span){0};
	return (struct span){(uintptr_t)found.dlfo_map_start, (uintptr_t)found.dlfo_map_end};
}

struct span module_variable(const void *start)
{
	Dl_info info;
	const ElfW(Sym) *symbol = NULL;
	if (!start || !dladdr1(start, &info, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
		return (struct span){0};
	return (struct span){(uintptr_t)start, (uintptr_t)start + symbol->st_size};
}

/*
 * If an executable has gaps between its segments, the range that _dl_find_object() returns covers
 * only one segment, which may lack the ELF header. The auxiliary vector then has the headers.
 */
size_t module_segments(const struct dl_find_object *found, const ElfW(Phdr) **segments)
{
	const ElfW(Ehdr) *file = found->dlfo_map_start;
	if (memcmp(file->e_ident, ELFMAG, SELFMAG) == 0) {
		*segments = (const void *)((const char *)file + file->e_phoff);
		return file->e_phnum;
	}
	if (found->dlfo_link_map != _r_debug.r_map)
		return 0;
	*segments = (const void *)getauxval(AT_PHDR);
	return getauxval(AT_PHNUM);
}

struct span module_data(const void *address)
{
	struct dl_find_object found;
	const ElfW(Phdr) *segments = NULL;
	for (size_t i = module_find(address, &found) ? module_segments(&found, &segments) : 0;
	     i-- > 0;) {
		uintptr_t start = found.dlfo_link_map->l_addr + segments[i].p_vaddr;
		if (segments[i].p_type == PT_LOAD && segments[i].p_flags & PF_W)
			return (struct span){start, start + segments[i].p_memsz};
	}
	return (struct span){0};
}

bool module_describe(const void *address, struct target_module *module)
{
	struct dl_find_object found;
	const ElfW(Phdr) *segments = NULL;
	if (!module_find(address, &found))
		return false;
	const size_t count = module_segments(&found, &segments);
	const struct link_map *map = found.dlfo_link_map;
	*module = (struct target_module){map->l_addr, (uintptr_t)map->l_ld, (uintptr_t)segments,
	                                 count};
	return true;
}

bool module_has_constant(const void *address, const char *bytes, size_t size)
{
	struct target_module module;
	return module_describe(address, &module) &&
	       module_contains_bytes(&target_valid_memory, &module, bytes, size);
}
