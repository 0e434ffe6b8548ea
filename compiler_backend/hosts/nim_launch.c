/* Nim's command line for a traced build. */
#include "nim.h"

#include "failure.h"
#include "layout.h"

#include <glib/gstdio.h>

struct command {
	const char *action, *project;
	char *cache;
	GChecksum *key;
};

/* The value of `--name:value` or `--name=value`. Nim ignores case and underscores in the name. */
static const char *value_of(const char *argument, const char *const *names)
{
	size_t length = strcspn(argument, ":=");
	g_autoptr(GString) name = g_string_ascii_down(g_string_new_len(argument, (gssize)length));
	g_string_replace(name, "_", "", 0);
	return argument[length] && g_strv_contains(names, name->str) ? argument + length + 1 : NULL;
}

/* False for one that gclife replaces with its own. */
static bool keeps_option(struct launch *launch, struct command *command, const char *option)
{
	const char *cache = value_of(option, TEXTS("--nimcache"));
	const char *compiler = value_of(
	        option, TEXTS("--gcc.exe", "--clang.exe", "--gcc.linkerexe", "--clang.linkerexe"));
	if (cache) {
		g_free(command->cache);
		command->cache = g_strdup(cache);
	}
	if (compiler)
		launch_set(launch, WRAPPER_ENV_CC, compiler);
	return !cache && !compiler && !value_of(option, TEXTS("--linedir"));
}

/* What follows the project is for the program that -r runs. */
static bool read_command(struct launch *launch, struct command *command, GError **error)
{
	for (unsigned i = 0; i < launch->arguments->len && !command->project; i++) {
		const char *argument = launch->arguments->pdata[i];
		const char *memory = value_of(argument, TEXTS("--mm", "--gc"));
		if (memory && g_ascii_strcasecmp(memory, "boehm") != 0)
			return fail(error,
			            "--trace needs Nim's --mm:boehm, which it sets itself; leave "
			            "out %s",
			            argument);
		g_checksum_update(command->key, (const guchar *)argument,
		                  (gssize)strlen(argument) + 1);
		if (*argument != '-')
			*(command->action ? &command->project : &command->action) = argument;
		else if (!keeps_option(launch, command, argument))
			g_ptr_array_remove_index(launch->arguments, i--);
	}
	if (command->action && g_strv_contains(TEXTS("cpp", "objc", "js"), command->action))
		return fail(error, "--trace needs Nim's C backend: use 'c' instead of '%s'",
		            command->action);
	return true;
}

static void add_to_key(GChecksum *key, enum layout_folder folder, const char *name)
{
	g_autofree char *path = layout_path(folder, name), *contents = NULL;
	size_t length;
	if (g_file_get_contents(path, &contents, &length, NULL))
		g_checksum_update(key, (const guchar *)contents, (gssize)length);
}

/*
 * Nim reuses an object file whenever the C is the same, whatever compiled it. So traced objects
 * have a cache of their own, for each command line and each build of gclife.
 */
static char *traced_cache(const struct launch *launch, const struct command *command,
                          const char *name)
{
	g_autofree char *directory = g_get_current_dir();
	const char *compiler = g_environ_getenv(launch->environment, WRAPPER_ENV_CC);
	g_checksum_update(command->key, (const guchar *)directory, -1);
	g_checksum_update(command->key, (const guchar *)(compiler ? compiler : ""), -1);
	g_checksum_update(command->key, (const guchar *)&launch->what, sizeof launch->what);
	add_to_key(command->key, LAYOUT_PROGRAMS, "gclife");
	add_to_key(command->key, LAYOUT_HEADERS, "gclife.h");
	g_autofree char *folder =
	        g_strdup_printf("%s_gclife_%.12s", name, g_checksum_get_string(command->key));
	return command->cache ? g_build_filename(command->cache, folder, NULL)
	                      : g_build_filename(g_get_user_cache_dir(), "nim", folder, NULL);
}

/* With this file, `nim c -r` may run the program that is there, whichever build made it. */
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

static void use_own_cache(struct launch *launch, const struct command *command)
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

bool nim_prepare(struct launch *launch, GError **error)
{
	g_autoptr(GChecksum) key = g_checksum_new(G_CHECKSUM_SHA256);
	struct command command = {.key = key};
	bool understood = read_command(launch, &command, error);
	if (understood) {
		g_autofree char *modules = layout_path(LAYOUT_DATA, "nim");
		g_autofree char *path = g_strconcat("--path:", modules, NULL);
		use_own_cache(launch, &command);
		launch_insert(launch, TEXTS(path, "-d:gclife"));
		/* Nim would otherwise find libgc's functions with dlsym, out of the rewriter's
		 * sight. */
		launch_insert(launch, TEXTS("--mm:boehm", "--dynlibOverride:gc", "--passL:-lgc",
		                            "-d:nimTypeNames", "--lineDir:on"));
		launch_insert(launch,
		              TEXTS("--gcc.exe:" WRAPPER_GCC, "--gcc.linkerexe:" WRAPPER_GCC,
		                    "--clang.exe:" WRAPPER_CLANG,
		                    "--clang.linkerexe:" WRAPPER_CLANG));
	}
	g_free(command.cache);
	return understood;
}
