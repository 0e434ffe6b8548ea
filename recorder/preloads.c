#include "preloads.h"

#include "failure.h"
#include "install_paths.h"

#include <errno.h>
#include <unistd.h>

char *preloads_path(const char *file, const char *scratch, GError **error)
{
	g_autofree char *folder = install_path(INSTALL_LIBRARIES, NULL),
	                *alias = g_build_filename(scratch, "lib", NULL);
	const bool has_alias =
	        strpbrk(folder, " :") && (symlink(folder, alias) == 0 || errno == EEXIST);
	g_autofree char *path = g_build_filename(has_alias ? alias : folder, file, NULL);
	if (access(path, R_OK) == 0)
		return g_steal_pointer(&path);
	fail(error, "%s/%s: %s; gclife must be installed before it is used", folder, file,
	     g_strerror(errno));
	return NULL;
}

void preloads_append(GStrv *environment, const char *variable, const char *item)
{
	const char *before = g_environ_getenv(*environment, variable);
	g_autofree char *value =
	        before && *before ? g_strconcat(before, ":", item, NULL) : g_strdup(item);
	*environment = g_environ_setenv(*environment, variable, value, TRUE);
}
