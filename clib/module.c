#include "module.h"

#include "output.h"
#include "own_memory.h"

#include <dlfcn.h>
#include <elf.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BUILD_ID = 64 };

static struct module *modules;

/* Unlike dladdr and dl_iterate_phdr, this takes none of the loader's locks. */
static bool locate(const void *address, struct dl_find_object *found)
{
	return _dl_find_object((void *)(uintptr_t)address, found) == 0;
}

struct span module_span(const void *address)
{
	struct dl_find_object found;
	if (!locate(address, &found))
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

static size_t segments_of(const struct dl_find_object *found, const ElfW(Phdr) **segments)
{
	const ElfW(Ehdr) *file = found->dlfo_map_start;
	if (memcmp(file->e_ident, ELFMAG, SELFMAG) != 0)
		return 0;
	*segments = (const void *)((const char *)file + file->e_phoff);
	return file->e_phnum;
}

struct span module_data(const void *address)
{
	struct dl_find_object found;
	const ElfW(Phdr) *segments = NULL;
	for (size_t i = locate(address, &found) ? segments_of(&found, &segments) : 0; i-- > 0;) {
		uintptr_t start = found.dlfo_link_map->l_addr + segments[i].p_vaddr;
		if (segments[i].p_type == PT_LOAD && segments[i].p_flags & PF_W)
			return (struct span){start, start + segments[i].p_memsz};
	}
	return (struct span){0};
}

static size_t note_padded(size_t size)
{
	return (size + 3) & ~(size_t)3;
}

static void find_build_id(const char *notes, size_t size, char *hex)
{
	for (const char *end = notes + size; notes + sizeof(ElfW(Nhdr)) <= end;) {
		const ElfW(Nhdr) *note = (const void *)notes;
		const char *name = notes + sizeof *note;
		const char *value = name + note_padded(note->n_namesz);
		notes = value + note_padded(note->n_descsz);
		if (notes > end || note->n_type != NT_GNU_BUILD_ID || strcmp(name, "GNU") != 0)
			continue;
		for (size_t i = 0; i < note->n_descsz && i < MAX_BUILD_ID; i++)
			(void)snprintf(hex + 2 * i, 3, "%02x", (unsigned char)value[i]);
	}
}

static const char *build_id_of(const struct dl_find_object *found)
{
	char hex[2 * MAX_BUILD_ID + 1] = "";
	const ElfW(Phdr) *segments = NULL;
	for (size_t i = 0, count = segments_of(found, &segments); i < count; i++)
		if (segments[i].p_type == PT_NOTE)
			find_build_id(
			        (const char *)(found->dlfo_link_map->l_addr + segments[i].p_vaddr),
			        segments[i].p_memsz, hex);
	return memory_keep_text(hex);
}

static const char *path_of(const struct link_map *map)
{
	static char path[PATH_MAX]; /* not on the stack: a fibre's may be small */
	const char *name = *map->l_name ? map->l_name : "/proc/self/exe";
	return memory_keep_text(realpath(name, path) ? path : name);
}

const struct module *module_of(const void *address)
{
	for (const struct module *module = modules; module; module = module->next)
		if (span_contains(module->span, address))
			return module;
	struct dl_find_object found;
	struct module *module = locate(address, &found) ? memory_keep(sizeof *module) : NULL;
	if (!module)
		return NULL;
	*module = (struct module){module_span(address), found.dlfo_link_map->l_addr,
	                          path_of(found.dlfo_link_map), build_id_of(&found), modules};
	if (!module->path || !module->build_id)
		return NULL;
	modules = module;
	output_module(module);
	return module;
}

void module_forget_all(void)
{
	modules = NULL;
}
