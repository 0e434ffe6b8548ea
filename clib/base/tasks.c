#include "tasks.h"

#include "kernel.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The id of a thread's processor clock holds the complement of the thread's id above these bits. */
enum { CLOCK_THREAD_SHIFT = 3, CLOCK_OF_THREAD = 6 };

static long open_file(const char *path)
{
	return kernel_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

bool tasks_visit(bool (*visit)(uint32_t id, void *data), void *data)
{
	_Alignas(struct dirent64) char entries[512];
	const long tasks = open_file("/proc/self/task");
	if (tasks < 0)
		return false;
	bool is_done = false;
	for (ssize_t size;
	     !is_done && (size = getdents64((int)tasks, entries, sizeof entries)) > 0;) {
		for (const char *at = entries; !is_done && at < entries + size;) {
			const struct dirent64 *task = (const void *)at;
			const uint32_t id = (uint32_t)strtoul(task->d_name, NULL, 10);
			is_done = id && visit(id, data);
			at += task->d_reclen;
		}
	}
	kernel_call(SYS_close, tasks);
	return true;
}

/* Reads the line in one of a thread's files, without its newline. It is empty on failure. */
static void read_line(uint32_t id, const char *name, char *line, size_t size)
{
	char digits[12] = "", *first = digits + sizeof digits - 1, path[48];
	do
		*--first = (char)('0' + id % 10);
	while (id /= 10);
	stpcpy(stpcpy(stpcpy(path, "/proc/self/task/"), first), name);
	const long file = open_file(path),
	           length = file < 0 ? 0 : kernel_call(SYS_read, file, line, size);
	line[length > 0 ? length - 1 : 0] = '\0';
	if (file >= 0)
		kernel_call(SYS_close, file);
}

void task_name(uint32_t id, char name[TASK_NAME_SIZE])
{
	if (id != (uint32_t)gettid() || kernel_call(SYS_prctl, PR_GET_NAME, name) != 0)
		read_line(id, "/comm", name, TASK_NAME_SIZE);
}

/* The line is "running", or has the call's number or -1 first and the two addresses last. */
struct task_place task_place(uint32_t id)
{
	char line[200];
	read_line(id, "/syscall", line, sizeof line);
	char *last = strrchr(line, ' ');
	if (!last)
		return (struct task_place){.state = *line ? TASK_RUNNING : TASK_UNKNOWN};
	*last = '\0';
	const char *stack = strrchr(line, ' ');
	return (struct task_place){*line == '-' ? TASK_BLOCKED : TASK_IN_SYSTEM_CALL,
	                           stack ? strtoull(stack, NULL, 16) : 0,
	                           strtoull(last + 1, NULL, 16)};
}

uint64_t task_work(uint32_t id)
{
	struct timespec work = {0}; /* stays 0 if the thread has ended */
	clock_gettime((clockid_t)(~id << CLOCK_THREAD_SHIFT | CLOCK_OF_THREAD), &work);
	return (uint64_t)work.tv_sec * 1000000000 + (uint64_t)work.tv_nsec;
}

uint32_t task_id_of(pthread_t thread)
{
	clockid_t clock;
	return pthread_getcpuclockid(thread, &clock) == 0
	               ? (uint32_t) ~(clock >> CLOCK_THREAD_SHIFT)
	               : 0;
}
