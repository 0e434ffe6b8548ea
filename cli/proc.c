#include "proc.h"

#include <glib.h>
#include <sys/stat.h>

char *proc_read(pid_t pid, const char *name, size_t *length)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
	char *text = NULL;
	return g_file_get_contents(path, &text, length, NULL) ? text : NULL;
}

uint64_t proc_own_pid_space(void)
{
	struct stat space;
	return stat("/proc/self/ns/pid", &space) == 0 ? space.st_ino : 0;
}
