#include "descendants.h"

#include "format/ring.h"
#include "proc.h"

#include <glib.h>
#include <string.h>

/*
 * One search can miss a process that forks, and a process shows no environment during exec. So the
 * search is repeated.
 */
enum { LOOK_US = 2000, FEWEST_LOOKS = 2, MOST_LOOKS = 25, START_TIME_FIELD = 19 };
enum sign { NONE, UNSURE, FOUND };

/* Returns the process's start time plus 1, or 0 for a zombie or a kernel thread. */
static uint64_t start_time(pid_t pid)
{
	g_autofree char *status = proc_read(pid, "stat", NULL);
	const char *after_name = status ? strrchr(status, ')') : NULL;
	g_auto(GStrv) fields = g_strsplit(after_name ? after_name + 2 : "", " ", 0);
	return g_strv_length(fields) > START_TIME_FIELD + 1 &&
	                       strcmp(fields[START_TIME_FIELD + 1], "0") != 0
	               ? g_ascii_strtoull(fields[START_TIME_FIELD], NULL, 10) + 1
	               : 0;
}

static enum sign sign_of(pid_t pid, uint64_t token)
{
	size_t length = 0;
	g_autofree char *variable = g_strdup_printf(WIRE_ENV_RECORDING "=%" PRIu64, token),
	                *ring = g_strdup_printf(RING_PATH, token),
	                *environment = proc_read(pid, "environ", &length);
	if (length && memmem(environment, length, variable, strlen(variable) + 1))
		return FOUND;
	g_autofree char *maps = proc_read(pid, "maps", NULL);
	return maps && strstr(maps, ring) ? FOUND : environment && !length ? UNSURE : NONE;
}

/* Returns 0 for an entry of /proc that is not a process. */
static pid_t pid_named(const char *name)
{
	return (pid_t)g_ascii_strtoll(name, NULL, 10);
}

static enum sign look(uint64_t token)
{
	g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
	/* This /proc may belong to another pid namespace, in which our pid differs. */
	g_autofree char *self = g_file_read_link("/proc/self", NULL);
	if (!self || !processes)
		return NONE;
	const pid_t own = pid_named(self);
	const uint64_t since = start_time(own);
	enum sign sign = NONE;
	for (const char *name; sign != FOUND && (name = g_dir_read_name(processes));) {
		const pid_t pid = pid_named(name);
		if (pid && pid != own && start_time(pid) >= since) {
			const enum sign its = sign_of(pid, token);
			sign = MAX(sign, its);
		}
	}
	return sign;
}

bool descendants_remain(uint64_t token)
{
	for (int looks = 1, clear = 0;; looks++, g_usleep(LOOK_US)) {
		const enum sign sign = look(token);
		clear = sign == NONE ? clear + 1 : 0;
		if (sign == FOUND || clear == FEWEST_LOOKS || looks == MOST_LOOKS)
			return sign == FOUND;
	}
}
