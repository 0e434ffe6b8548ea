#include "binary_search.h"

#include "debug_servers.h"
#include "file_digest.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#define SYSTEM_DEBUG_FILES "/usr/lib/debug/.build-id"

/* The files of one build id that the user has given. Either may be null, and they may be equal. */
struct given {
	char *program; /* the one that was loaded, or a copy with more symbols */
	char *debug;   /* the one with most symbols */
	int detail;    /* of `debug` */
};

static GPtrArray *folders;
static GHashTable *given_by_build_id; /* null until it is first needed */
static GPtrArray *given_without_id;

void binary_search_add_folder(const char *folder)
{
	if (!folders)
		folders = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(folders, g_strdup(folder));
}

/* Returns a descriptor, or -1. A trace may name a device or a pipe, which must not be opened. */
static int open_regular(const char *path)
{
	return path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC)
	                                                         : -1;
}

static Elf *read_elf(int descriptor)
{
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
	if (elf_kind(elf) != ELF_K_ELF)
		g_clear_pointer(&elf, elf_end);
	return elf;
}

Elf_Scn *elf_section_named(Elf *elf, const char *name)
{
	size_t names;
	GElf_Shdr header;
	if (elf_getshdrstrndx(elf, &names) != 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
		    g_strcmp0(elf_strptr(elf, names, header.sh_name), name) == 0)
			return section;
	return NULL;
}

/* Returns the build id in hexadecimal, which is empty if there is none. */
static char *build_id_of(Elf *elf)
{
	const void *bits;
	GString *hex = g_string_new(NULL);
	for (ssize_t i = 0, length = elf ? dwelf_elf_gnu_build_id(elf, &bits) : 0; i < length; i++)
		g_string_append_printf(hex, "%02x", ((const unsigned char *)bits)[i]);
	return g_string_free(hex, FALSE);
}

bool module_is_recognisable(const struct module *module)
{
	return *module->build_id || module->digest > DIGEST_REPLACED;
}

bool module_is_in_file(const struct module *module, int descriptor)
{
	enum { WORDS = 1 << 14 };
	if (!*module->build_id) {
		g_autofree uint64_t *buffer = g_new(uint64_t, WORDS);
		return module_is_recognisable(module) &&
		       file_digest(descriptor, buffer, WORDS) == module->digest;
	}
	Elf *elf = read_elf(descriptor);
	g_autofree char *build_id = build_id_of(elf);
	elf_end(elf);
	return strcmp(build_id, module->build_id) == 0;
}

/*
 * An old trace, or a process in a sandbox, may give neither a build id nor a digest. Then we can
 * only check that the file has not been written or renamed since the process loaded it.
 */
bool module_is_outdated(const struct module *module)
{
	struct stat status;
	return module->digest == DIGEST_REPLACED ||
	       (stat(module->path, &status) == 0 &&
	        (uint64_t)status.st_ctim.tv_sec * 1000000000 + (uint64_t)status.st_ctim.tv_nsec >
	                module->seen_at);
}

static void enter_given(const char *path, Elf *elf)
{
	g_autofree char *build_id = build_id_of(elf);
	if (!*build_id) {
		g_ptr_array_add(given_without_id, g_strdup(path));
		return;
	}
	struct given *given = g_hash_table_lookup(given_by_build_id, build_id);
	if (!given)
		g_hash_table_insert(given_by_build_id, g_steal_pointer(&build_id),
		                    given = g_new0(struct given, 1));
	const int detail =
	        elf_section_named(elf, ".debug_info") ? 2 : !!elf_section_named(elf, ".symtab");
	if (!given->program && elf_section_named(elf, ".text"))
		given->program = g_strdup(path);
	if (detail > given->detail) {
		g_free(given->debug);
		given->debug = g_strdup(path);
		given->detail = detail;
	}
}

static int by_name(const FTSENT **left, const FTSENT **right)
{
	return strcmp((*left)->fts_name, (*right)->fts_name);
}

static void read_folder(char *folder)
{
	FTS *tree = fts_open((char *[]){folder, NULL}, FTS_COMFOLLOW | FTS_PHYSICAL | FTS_NOCHDIR,
	                     by_name);
	for (FTSENT *entry; tree && (entry = fts_read(tree));) {
		const int descriptor = open_regular(entry->fts_path);
		Elf *elf = descriptor < 0 ? NULL : read_elf(descriptor);
		if (elf)
			enter_given(entry->fts_path, elf);
		elf_end(elf);
		if (descriptor >= 0)
			close(descriptor);
	}
	if (tree)
		fts_close(tree);
}

static struct given given_for(const char *build_id)
{
	if (!folders)
		return (struct given){0};
	if (!given_by_build_id) {
		given_by_build_id = g_hash_table_new(g_str_hash, g_str_equal);
		given_without_id = g_ptr_array_new();
		FOR_EACH (char, folder, folders)
			read_folder(folder);
	}
	const struct given *given = g_hash_table_lookup(given_by_build_id, build_id);
	return given ? *given : (struct given){0};
}

bool binary_search_has_given(const struct module *module)
{
	return given_for(module->build_id).debug;
}

static int open_if_module(const char *path, const struct module *module)
{
	const int descriptor = open_regular(path);
	if (descriptor < 0 ||
	    (module_is_recognisable(module) ? module_is_in_file(module, descriptor)
	                                    : !module_is_outdated(module)))
		return descriptor;
	close(descriptor);
	return -1;
}

static int open_given(const struct module *module)
{
	const struct given given = given_for(module->build_id);
	int descriptor = open_regular(given.program ? given.program : given.debug);
	for (unsigned i = 0; folders && !*module->build_id && module_is_recognisable(module) &&
	                     descriptor < 0 && i < given_without_id->len;
	     i++)
		descriptor = open_if_module(given_without_id->pdata[i], module);
	return descriptor;
}

/* A debug file has all the addresses and symbols of its program, so it can stand in for that. */
static int open_elsewhere(Dwfl *session, const struct module *module)
{
	const char *id = module->build_id;
	int descriptor = open_given(module);
	if (descriptor >= 0 || strlen(id) <= 2 || id[strspn(id, "0123456789abcdef")])
		return descriptor;
	g_autofree char *installed =
	        g_strdup_printf(SYSTEM_DEBUG_FILES "/%.2s/%s.debug", id, id + 2);
	descriptor = open_if_module(installed, module);
	return descriptor >= 0 ? descriptor : debug_servers_fetch(session, module);
}

/* libdw also calls this for the file that several debug files share, which has its own name. */
static int find_debug_file(Dwfl_Module *file, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found)
{
	const struct module *module = *data;
	const char *given = given_for(module->build_id).debug;
	Dwarf_Addr debug_bias;
	dwfl_module_info(file, NULL, NULL, NULL, &debug_bias, NULL, NULL, NULL);
	const int descriptor = debug_bias == (Dwarf_Addr)-1 ? open_regular(given) : -1;
	if (descriptor >= 0) {
		*found = strdup(given);
		return descriptor;
	}
	debug_servers_begin(module);
	const int standard =
	        dwfl_standard_find_debuginfo(file, data, name, base, path, link, checksum, found);
	debug_servers_end();
	return standard;
}

struct opened_binary binary_search(const struct module *module, int descriptor)
{
	static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
	struct opened_binary opened = {dwfl_begin(&callbacks), NULL, false};
	debug_servers_prepare(opened.session);
	if (descriptor < 0)
		descriptor = open_if_module(module->path, module);
	opened.has_changed = descriptor < 0 && g_file_test(module->path, G_FILE_TEST_IS_REGULAR) &&
	                     access(module->path, R_OK) == 0;
	if (descriptor < 0)
		descriptor = open_elsewhere(opened.session, module);
	if (descriptor >= 0 && !(opened.file = dwfl_report_elf(opened.session, module->path,
	                                                       module->path, descriptor, 0, true)))
		close(descriptor); /* otherwise libdw has taken it */
	dwfl_report_end(opened.session, NULL, NULL);
	void **data;
	if (opened.file && dwfl_module_info(opened.file, &data, NULL, NULL, NULL, NULL, NULL, NULL))
		*data = (void *)module;
	return opened;
}
