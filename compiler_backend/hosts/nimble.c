/* Nim's package manager. It and the package's tasks are given gclife in place of Nim. */
#include "failure.h"
#include "host.h"
#include "install_paths.h"

#define NIM_OPTION "--nim:"

/*
 * Removes --nim:PATH, and returns the Nim to use. What follows -- or `run NAME` is the program's.
 */
static char *take_nim(struct launch *launch)
{
	char *nim = g_strdup(launch_get(launch, "NIM", "nim"));
	bool runs = false;
	for (unsigned i = 0; i < launch->arguments->len; i++) {
		const char *argument = launch->arguments->pdata[i];
		if (strcmp(argument, "--") == 0 || (runs && *argument != '-'))
			break;
		runs |= strcmp(argument, "run") == 0;
		if (!g_str_has_prefix(argument, NIM_OPTION) &&
		    !g_str_has_prefix(argument, "--nim="))
			continue;
		g_free(nim);
		nim = g_strdup(argument + strlen(NIM_OPTION));
		g_ptr_array_remove_index(launch->arguments, i--);
	}
	return nim;
}

static bool prepare(struct launch *launch, GError **error)
{
	if (g_environ_getenv(launch->environment, WRAPPER_ENV_NIM)) /* a task has called us again */
		return true;
	g_autofree char *named = take_nim(launch), *nim = g_find_program_in_path(named);
	if (!nim)
		return fail(error, "cannot find %s; install Nim, or name it in $NIM", named);
	g_autofree char *wrapper = install_path(INSTALL_WRAPPERS, WRAPPER_NIM),
	                *folder = g_path_get_dirname(wrapper),
	                *option = g_strconcat(NIM_OPTION, wrapper, NULL),
	                *package = realpath(".", NULL);
	launch_use_wrappers(launch, "nim");
	launch_add_path(launch, folder);
	launch_set(launch, WRAPPER_ENV_NIM, nim);
	launch_set(launch, WRAPPER_ENV_PACKAGE, package ? package : "");
	launch_insert(launch, TEXTS(option));
	return true;
}

const struct host host_nimble = {
        .command = "nimble",
        .language = "nim",
        .summary = "run Nim's package manager",
        .variable = "NIMBLE",
        .prepare = prepare,
};
