#include "last_thread.h"

#include "output.h"

#include "control.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { POLL_NS = 20 * 1000 * 1000 };

/* LTTng names its threads after the process, with -ust at the end. */
static bool is_helper(int tasks, const char *id)
{
	char path[NAME_MAX + sizeof "/comm"], name[32] = "";
	(void)snprintf(path, sizeof path, "%s/comm", id);
	int file = openat(tasks, path, O_RDONLY | O_CLOEXEC);
	if (file >= 0) {
		(void)!read(file, name, sizeof name - 1);
		close(file);
	}
	return strstr(name, "-ust\n") || strcmp(name, "gclife-ticker\n") == 0 ||
	       strcmp(name, CONTROL_THREAD "\n") == 0;
}

static bool program_has_threads(void)
{
	DIR *tasks = opendir("/proc/self/task");
	bool found = !tasks;
	for (const struct dirent *task; !found && (task = readdir(tasks));) {
		long id = strtol(task->d_name, NULL, 10);
		found = id && id != getpid() && id != gettid() &&
		        !is_helper(dirfd(tasks), task->d_name);
	}
	if (tasks)
		closedir(tasks);
	return found;
}

/* Twice in a row: a thread that starts another and ends can slip through one listing. */
static void *wait_for_the_rest(void *unused)
{
	(void)unused;
	for (int misses = 0; misses < 2; misses = program_has_threads() ? 0 : misses + 1)
		nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
	exit(0); /* as the C library would have */
}

static void main_has_left(void *unused)
{
	pthread_t thread;
	if (provider)
		pthread_create(&thread, NULL, wait_for_the_rest, unused);
}

void last_thread_follow_main(void)
{
	static pthread_key_t key;
	static bool has_key;
	has_key = has_key || pthread_key_create(&key, main_has_left) == 0;
	if (has_key)
		pthread_setspecific(key, &key);
}
