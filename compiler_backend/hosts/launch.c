/* Edits the command line and the environment of a host's compiler, for its prepare(). */
#include "host.h"

#include "install_paths.h"

const char *launch_get(const struct launch *launch, const char *variable, const char *otherwise)
{
	const char *value = g_environ_getenv(launch->environment, variable);
	return value && *value ? value : otherwise;
}

void launch_set(struct launch *launch, const char *variable, const char *value)
{
	launch->environment = g_environ_setenv(launch->environment, variable, value, TRUE);
}

void launch_add_path(struct launch *launch, const char *folder)
{
	g_autofree char *path =
	        g_strjoin(":", folder, g_environ_getenv(launch->environment, "PATH"), NULL);
	launch_set(launch, "PATH", path);
}

void launch_use_wrappers(struct launch *launch, const char *command)
{
	g_autofree char *wrappers = install_path(INSTALL_WRAPPERS, NULL);
	launch_add_path(launch, wrappers);
	launch_set(launch, WRAPPER_ENV_HOST, command);
	launch_set(launch, WRAPPER_ENV_TRACE, (char[]){(char)('0' + launch->what), '\0'});
}

void launch_stand_in_for_cc(struct launch *launch)
{
	const char *compiler = g_environ_getenv(launch->environment, "CC");
	if (compiler && !strstr(compiler, "gclife") &&
	    !g_environ_getenv(launch->environment, WRAPPER_ENV_CC))
		launch_set(launch, WRAPPER_ENV_CC, compiler);
	launch_set(launch, "CC", WRAPPER_CC);
}

void launch_insert(struct launch *launch, const char *const *arguments)
{
	for (int i = 0; arguments[i]; i++)
		g_ptr_array_insert(launch->arguments, i, g_strdup(arguments[i]));
}

bool launch_has(const struct launch *launch, const char *argument)
{
	return g_ptr_array_find_with_equal_func(launch->arguments, argument, g_str_equal, NULL);
}

char *launch_take(struct launch *launch, const char *option)
{
	unsigned index;
	if (!g_ptr_array_find_with_equal_func(launch->arguments, option, g_str_equal, &index) ||
	    index + 1 == launch->arguments->len)
		return NULL;
	g_ptr_array_remove_index(launch->arguments, index);
	return g_ptr_array_steal_index(launch->arguments, index);
}
