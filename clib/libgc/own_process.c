#include "own_process.h"

#include "base/dynamic.h"
#include "base/process.h"
#include "base/table.h"
#include "kernel.h"
#include "libgc.h"
#include "peek.h"
#include "shorten.h"

#include <fcntl.h>
#include <sys/stat.h>

#define TARGET __attribute__((unused)) const struct target *target

struct interned {
	struct node node;
	const char *text;
};

static bool read_memory(TARGET, uintptr_t address, void *into, size_t size)
{
	return peek(address, into, size);
}

static struct target_object object_at(TARGET, uintptr_t address)
{
	struct target_object object = {(uintptr_t)libgc.GC_base((void *)address), 0, 0};
	if (object.start)
		object.kind = libgc.GC_get_kind_and_size((const void *)object.start, &object.size);
	return object;
}

static bool module_at(TARGET, uintptr_t address, struct target_module *module)
{
	return module_describe((const void *)address, module);
}

static bool module_numbered(TARGET, size_t number, struct target_module *module)
{
	const struct link_map *map = _r_debug.r_map;
	while (map && number--)
		map = map->l_next;
	if (map && !module_describe(map->l_ld, module)) /* another thread is still loading it */
		*module = (struct target_module){map->l_addr, (uintptr_t)map->l_ld, 0, 0};
	return map;
}

static void *reserve(TARGET, size_t size)
{
	struct region region = {0};
	return region_reserve(&region, size) ? region.start : NULL;
}

static const char *intern(TARGET, const char *text)
{
	static struct table all;
	const uint64_t hash = shorten_hash(text);
	for (const struct node *node = table_chain(&all, hash); node; node = node->next)
		if (node->hash == hash && strcmp(((const struct interned *)node)->text, text) == 0)
			return ((const struct interned *)node)->text;
	struct interned *added = memory_keep(sizeof *added);
	if (!added)
		return NULL;
	*added = (struct interned){{.hash = hash}, memory_keep_text(text)};
	return added->text && table_add(&all, &added->node) ? added->text : NULL;
}

/* The file is looked at before it is opened, because opening a pipe or a device has effects. */
static size_t read_file(TARGET, const char *path, size_t offset, void *into, size_t size)
{
	const int saved = errno;
	struct stat status;
	bool is_read =
	        !process_is_sandboxed() && stat(path, &status) == 0 && S_ISREG(status.st_mode);
	if (is_read && size) {
		const long file =
		        kernel_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		is_read = file >= 0 &&
		          kernel_call(SYS_pread64, file, into, size, offset) == (long)size;
		if (file >= 0)
			kernel_call(SYS_close, file);
	}
	errno = saved;
	return is_read ? (size_t)status.st_size : TARGET_NO_FILE;
}

static bool patch(TARGET, uintptr_t address, uintptr_t word)
{
	struct target_module module;
	return !process_is_sandboxed() && module_describe((const void *)address, &module) &&
	       dynamic_patch(&(struct dl_phdr_info){.dlpi_addr = module.bias,
	                                            .dlpi_phdr = (const void *)module.segments,
	                                            .dlpi_phnum = (uint16_t)module.segment_count},
	                     (uintptr_t *)address, word);
}

struct target own_process = {.is_this_process = true,
                             .era = 1,
                             .read = read_memory,
                             .object_at = object_at,
                             .module_at = module_at,
                             .module_numbered = module_numbered,
                             .reserve = reserve,
                             .intern = intern,
                             .read_file = read_file,
                             .patch = patch};
