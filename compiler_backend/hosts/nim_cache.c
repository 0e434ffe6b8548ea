/* Chooses the folder where a traced Nim build keeps its C and its object files. */
#include "nim.h"

#include "install_paths.h"

#include <glib/gstdio.h>

static void add_to_key(GChecksum *key, enum install_folder folder, const char *name)
{
	g_autofree char *path = install_path(folder, name), *contents = NULL;
	size_t length;
	if (g_file_get_contents(path, &contents, &length, NULL))
		g_checksum_update(key, (const guchar *)contents, (gssize)length);
}

/*
 * Nim reuses an object file whenever the C is the same, whatever compiled it. So traced objects
 * have a cache of their own, for each command line and each build of gclife.
 */
static char *traced_cache(const struct launch *launch, const struct nim_command *command,
                          const char *name)
{
	g_autofree char *directory = g_get_current_dir();
	g_checksum_update(command->key, (const guchar *)directory, -1);
	g_checksum_update(command->key, (const guchar *)launch_get(launch, WRAPPER_ENV_CC, ""), -1);
	g_checksum_update(command->key, (const guchar *)&launch->what, sizeof launch->what);
	add_to_key(command->key, INSTALL_PROGRAMS, "gclife");
	add_to_key(command->key, INSTALL_HEADERS, "gclife.h");
	add_to_key(command->key, INSTALL_HEADERS, "gclife-import.h");
	g_autofree char *folder =
	        g_strdup_printf("%s_gclife_%.12s", name, g_checksum_get_string(command->key));
	return command->cache ? g_build_filename(command->cache, folder, NULL)
	                      : g_build_filename(g_get_user_cache_dir(), "nim", folder, NULL);
}

/* While the build's JSON file exists, `nim c -r` may run the old program, traced or not. */
static void forget_last_build(const char *cache)
{
	g_autoptr(GDir) folder = cache ? g_dir_open(cache, 0, NULL) : NULL;
	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		g_autofree char *path = g_build_filename(cache, name, NULL), *text = NULL;
		if (g_str_has_suffix(name, ".json") &&
		    g_file_get_contents(path, &text, NULL, NULL) && strstr(text, "\"linkcmd\""))
			g_unlink(path);
	}
}

void nim_use_own_cache(struct launch *launch, const struct nim_command *command)
{
	g_autofree char *name =
	        g_path_get_basename(command->project ? command->project : "project");
	if (g_str_has_suffix(name, ".nim"))
		name[strlen(name) - strlen(".nim")] = '\0';
	g_autofree char *cache = traced_cache(launch, command, name);
	g_autofree char *debug = g_strdup_printf("%s/nim/%s_d", g_get_user_cache_dir(), name);
	g_autofree char *release = g_strdup_printf("%s/nim/%s_r", g_get_user_cache_dir(), name);
	forget_last_build(cache);
	forget_last_build(command->cache ? command->cache : debug);
	forget_last_build(command->cache ? NULL : release);
	g_autofree char *option = g_strconcat("--nimcache:", cache, NULL);
	launch_insert(launch, TEXTS(option));
}
