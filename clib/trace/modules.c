#include "modules.h"

#include "base/lock.h"
#include "base/mappings.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/settings.h"
#include "file_digest.h"
#include "format/question.h"
#include "kernel.h"
#include "output.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>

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

struct file_search {
	const void *address;
	char *path;
};

static bool has_address(const struct mapping *mapping, void *data)
{
	const struct file_search *search = data;
	return span_contains(mapping->span, search->address) && *mapping->name == '/' &&
	       memccpy(search->path, mapping->name, 0, PATH_MAX);
}

/* Copies the path of the file that is mapped at an address to `path`, of PATH_MAX bytes. */
static bool find_mapped_file(const void *address, char *path)
{
	return mappings_find(has_address, &(struct file_search){address, path});
}

static char executable[PATH_MAX];

/*
 * If the program was started by running the dynamic loader as a command, AT_BASE is 0 and
 * /proc/self/exe names the loader. The path then comes from the program's mapping.
 */
static void find_executable(void)
{
	if (!*executable && !process_is_sandboxed() &&
	    (getauxval(AT_BASE) || !find_mapped_file(_r_debug.r_map->l_ld, executable)))
		(void)!realpath("/proc/self/exe", executable);
}

/*
 * Returns the module's absolute path, where that can be found. A relative name is resolved through
 * the mappings, because the program may have changed its working directory since it loaded the
 * library.
 */
static const char *path_of(const struct link_map *map)
{
	static char path[PATH_MAX]; /* not on the stack, which may be small in a fiber */
	find_executable();
	if (!*map->l_name)
		return executable;
	const bool is_found = *map->l_name == '/'
	                              ? !process_is_sandboxed() && realpath(map->l_name, path)
	                              : find_mapped_file(map->l_ld, path);
	return memory_keep_text(is_found ? path : map->l_name);
}

/* A cached digest, which saves reading the file again after modules_forget_all(). */
struct known_file {
	struct stat status;
	uint64_t digest;
	struct known_file *next;
};

static bool is_same_file(const struct stat *one, const struct stat *other)
{
	return one->st_dev == other->st_dev && one->st_ino == other->st_ino &&
	       one->st_ctim.tv_sec == other->st_ctim.tv_sec &&
	       one->st_ctim.tv_nsec == other->st_ctim.tv_nsec;
}

/*
 * The digest of a file that has only just changed is not cached, because the file could change
 * again without getting a new timestamp.
 */
static uint64_t digest_of_file(int file)
{
	enum { SETTLED_SECONDS = 2 };
	static struct known_file *known_files;
	static uint64_t buffer[4096];
	struct stat status;
	if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
		return DIGEST_NONE;
	for (const struct known_file *known = known_files; known; known = known->next)
		if (is_same_file(&known->status, &status))
			return known->digest;
	const bool is_settled = time(NULL) - status.st_ctime > SETTLED_SECONDS;
	const uint64_t digest = file_digest(file, buffer, sizeof buffer / sizeof *buffer);
	struct known_file *known = is_settled ? memory_keep(sizeof *known) : NULL;
	if (known) {
		*known = (struct known_file){status, digest, known_files};
		known_files = known;
	}
	return digest;
}

/*
 * Returns DIGEST_REPLACED if the path no longer leads to the file that is mapped. The kernel shows
 * this by adding " (deleted)" to the name of the mapping.
 */
static uint64_t digest_at(const struct link_map *map, const char *path)
{
	static char mapped[PATH_MAX];
	if (process_is_sandboxed())
		return DIGEST_NONE;
	const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	const uint64_t digest = find_mapped_file(map->l_ld, mapped) && strcmp(mapped, path) != 0
	                                ? DIGEST_REPLACED
	                                : digest_of_file(file);
	if (file >= 0)
		kernel_call(SYS_close, file);
	return digest;
}

static uint64_t digest_of(const struct link_map *map, const char *path)
{
	static uint64_t of_executable;
	if (path != executable)
		return digest_at(map, path);
	if (!of_executable)
		of_executable = digest_at(map, path);
	return of_executable;
}

void modules_find_executable(void)
{
	struct dl_find_object found;
	HOLD(LOCK_RECORDS);
	find_executable();
	if (settings.recording && module_find(_r_debug.r_map->l_ld, &found) &&
	    !*build_id_of(&found))
		digest_of(found.dlfo_link_map, executable);
}

struct module *module_of(const void *address)
{
	for (struct module *module = modules; module; module = module->next)
		if (span_contains(module->span, address))
			return module;
	struct dl_find_object found;
	struct module *module = module_find(address, &found) ? memory_keep(sizeof *module) : NULL;
	if (!module)
		return NULL;
	*module = (struct module){module_span(address), found.dlfo_link_map->l_addr,
	                          path_of(found.dlfo_link_map),
	                          memory_keep_text(build_id_of(&found)), .next = modules};
	if (!module->path || !module->build_id)
		return NULL;
	if (!*module->build_id)
		module->digest = digest_of(found.dlfo_link_map, module->path);
	modules = module;
	output_write(&RECORD(module, .path = module->path, .build_id = module->build_id,
	                     .start = module->span.start, .end = module->span.end,
	                     .bias = module->bias, .digest = module->digest));
	return module;
}

void modules_write_for(const uintptr_t *addresses, size_t count)
{
	const struct module *last = NULL;
	for (size_t i = 0; i < count; i++)
		if (!wire_frame_is_place(addresses[i]) &&
		    (!last || !span_contains(last->span, (const void *)addresses[i])))
			last = module_of((const void *)addresses[i]);
}

void modules_forget_all(void)
{
	modules = NULL;
}
