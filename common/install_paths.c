#include "install_paths.h"

#include <dlfcn.h>
#include <glib.h>
#include <link.h>

static const char *const configured[] = {
        [INSTALL_PROGRAMS] = GCLIFE_BINDIR,    [INSTALL_LIBRARIES] = GCLIFE_LIBDIR,
        [INSTALL_HEADERS] = GCLIFE_INCLUDEDIR, [INSTALL_WRAPPERS] = GCLIFE_WRAPPERDIR,
        [INSTALL_DATA] = GCLIFE_DATADIR,
};

/* Returns a folder's path below the prefix, or null if it was configured outside the prefix. */
static const char *below_prefix(enum install_folder folder)
{
	const char *path = configured[folder];
	return g_str_has_prefix(path, GCLIFE_PREFIX) ? path + strlen(GCLIFE_PREFIX) : NULL;
}

/* Derives the prefix from the file that holds this code: the command, or libgclife-emit. */
static char *actual_prefix(void)
{
	Dl_info symbol;
	struct link_map *map = NULL;
	if (!dladdr1(configured, &symbol, (void **)&map, RTLD_DL_LINKMAP))
		return NULL;
	g_autofree char *file = realpath(*map->l_name ? map->l_name : "/proc/self/exe", NULL);
	const char *tail = below_prefix(*map->l_name ? INSTALL_LIBRARIES : INSTALL_PROGRAMS);
	g_autofree char *folder = file ? g_path_get_dirname(file) : NULL;
	if (!folder || !tail || !g_str_has_suffix(folder, tail))
		return NULL;
	return g_strndup(folder, strlen(folder) - strlen(tail));
}

char *install_path(enum install_folder folder, const char *name)
{
	g_autofree char *prefix = actual_prefix();
	if (prefix && below_prefix(folder))
		return g_build_filename("/", prefix, below_prefix(folder), name, NULL);
	return g_build_filename(configured[folder], name, NULL);
}
