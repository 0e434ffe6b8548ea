#include "modules.h"

#include "base/memory.h"
#include "base/process.h"
#include "output.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_BUILD_ID = 64 };

static struct module *modules;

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
	static char hex[2 * MAX_BUILD_ID + 1];
	const ElfW(Phdr) *segments = NULL;
	*hex = '\0';
	for (size_t i = 0, count = module_segments(found, &segments); i < count; i++)
		if (segments[i].p_type == PT_NOTE)
			find_build_id(
			        (const char *)(found->dlfo_link_map->l_addr + segments[i].p_vaddr),
			        segments[i].p_memsz, hex);
	return hex;
}

static char executable[PATH_MAX];

void modules_find_executable(void)
{
	if (!*executable && !process_is_sandboxed())
		(void)!realpath("/proc/self/exe", executable);
}

static const char *path_of(const struct link_map *map)
{
	static char path[PATH_MAX]; /* not on the stack: a fibre's may be small */
	modules_find_executable();
	if (!*map->l_name)
		return executable;
	return memory_keep_text(
	        !process_is_sandboxed() && realpath(map->l_name, path) ? path : map->l_name);
}

const struct module *module_of(const void *address)
{
	for (const struct module *module = modules; module; module = module->next)
		if (span_contains(module->span, address))
			return module;
	struct dl_find_object found;
	struct module *module = module_find(address, &found) ? memory_keep(sizeof *module) : NULL;
	if (!module)
		return NULL;
	*module = (struct module){module_span(address), found.dlfo_link_map->l_addr,
	                          path_of(found.dlfo_link_map), modules};
	if (!module->path)
		return NULL;
	modules = module;
	output_write(&(struct record){
	        RECORD_MODULE, .numbers = {module->span.start, module->span.end, module->bias},
	        .texts = {module->path, build_id_of(&found)}});
	return module;
}

void modules_forget_all(void)
{
	modules = NULL;
}
