/*
 * Finds the file of a module, and its debug information. The places are the module's own path, the
 * folders of --symbols, the system's folder of debug files, and the servers of DEBUGINFOD_URLS. A
 * file is used only if its build id, or else its digest, shows that it is the recorded one.
 */
#ifndef GCLIFE_BINARY_SEARCH_H
#define GCLIFE_BINARY_SEARCH_H

#include "model/model.h"

#include <elfutils/libdwfl.h>

/* Adds a folder of --symbols, for the whole process. Call this before any search. */
void binary_search_add_folder(const char *folder);

/* Whether a module has a build id or a digest, by which its file can be recognised. */
bool module_is_recognisable(const struct module *module);
bool module_is_in_file(const struct module *module, int descriptor);
/* Whether the file at the path of a module that is not recognisable is newer than the module. */
bool module_is_outdated(const struct module *module);
/* Whether the folders of --symbols have a file for the module. */
bool binary_search_has_given(const struct module *module);

struct opened_binary {
	Dwfl *session;
	Dwfl_Module *file; /* null if none was found */
	bool has_changed;  /* another file is at the module's path */
};

/*
 * If `descriptor` is not -1, it is known to be the module's file, and this takes it over. The
 * module must outlast the result.
 */
struct opened_binary binary_search(const struct module *module, int descriptor);
/* Returns the section of that name, or null. */
Elf_Scn *elf_section_named(Elf *elf, const char *name);

#endif
