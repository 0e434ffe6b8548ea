#include "proc.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/resource.h>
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

bool proc_is_stopped(pid_t pid)
{
	g_autofree char *status = proc_read(pid, "status", NULL);
	return status && (strstr(status, "\nState:\tT") || strstr(status, "\nState:\tt"));
}

bool proc_differs(pid_t pid, const char *name)
{
	g_autofree char *its_path = g_strdup_printf("/proc/%d/%s", pid, name),
	                *own_path = g_strconcat("/proc/self/", name, NULL);
	struct stat its, own;
	if (stat(own_path, &own) != 0)
		return false;
	if (stat(its_path, &its) != 0)
		return errno == ENOENT;
	return its.st_dev != own.st_dev || its.st_ino != own.st_ino;
}

void proc_raise_file_limit(void)
{
	struct rlimit files;
	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}
