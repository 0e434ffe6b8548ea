#include "proc.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* Returns the text after a label, up to the end of the line. The first line has the label "". */
static char *field_of(const char *status, const char *label)
{
	const char *line = strstr(status, label), *start = line ? strchr(line, '\t') : NULL;
	return start ? g_strndup(start + 1, strcspn(start + 1, "\n")) : g_strdup("");
}

static int64_t number_of(const char *status, const char *label)
{
	g_autofree char *field = field_of(status, label);
	return g_ascii_strtoll(field, NULL, 10);
}

struct proc_status proc_status(pid_t pid)
{
	g_autofree char *text = proc_read(pid, "status", NULL);
	if (!text)
		return (struct proc_status){.has_ended = true};
	g_autofree char *state = field_of(text, "\nState:"), *name = field_of(text, ""),
	                *ids = field_of(text, "\nNSpid:");
	const char *innermost = strrchr(ids, '\t');
	struct proc_status status = {*state == 'Z' || *state == 'X',
	                             *state == 'T' || *state == 't',
	                             (pid_t)number_of(text, "\nTgid:"),
	                             innermost ? (pid_t)g_ascii_strtoll(innermost, NULL, 10) : pid,
	                             (pid_t)number_of(text, "\nTracerPid:"),
	                             (uid_t)number_of(text, "\nUid:"),
	                             ""};
	g_strlcpy(status.name, name, sizeof status.name);
	return status;
}

struct proc_memory proc_memory(pid_t pid)
{
	g_autofree char *text = proc_read(pid, "status", NULL);
	if (!text)
		return (struct proc_memory){0};
	return (struct proc_memory){
	        (uint64_t)number_of(text, "\nVmRSS:") * 1024,
	        (uint64_t)(number_of(text, "\nRssFile:") + number_of(text, "\nRssShmem:")) * 1024,
	        (uint64_t)number_of(text, "\nVmHWM:") * 1024};
}

/* Since Linux 6.2, the size of the folder is the number of its entries. */
unsigned proc_descriptors(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/fd", pid);
	struct stat status;
	if (stat(path, &status) == 0 && status.st_size)
		return (unsigned)status.st_size;
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	unsigned count = 0;
	while (folder && g_dir_read_name(folder))
		count++;
	return count;
}

int64_t proc_own_thread_ns(void)
{
	struct timespec time = {0};
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000 * 1000 * 1000 + time.tv_nsec;
}

/* The second field is the name in parentheses, which may contain any character. */
int64_t proc_stat_field(pid_t pid, unsigned number)
{
	g_autofree char *line = proc_read(pid, "stat", NULL);
	g_auto(GStrv) fields =
	        g_strsplit(line && strrchr(line, ')') ? strrchr(line, ')') : "", " ", 0);
	return g_strv_length(fields) > number - 2 ? g_ascii_strtoll(fields[number - 2], NULL, 10)
	                                          : -1;
}

int64_t proc_age_ms(pid_t pid)
{
	enum { START_TIME = 22 };
	const int64_t start = proc_stat_field(pid, START_TIME);
	struct timespec now;
	if (start < 0 || clock_gettime(CLOCK_BOOTTIME, &now) != 0)
		return INT64_MAX;
	return now.tv_sec * 1000 + now.tv_nsec / 1000000 - start * 1000 / sysconf(_SC_CLK_TCK);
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
