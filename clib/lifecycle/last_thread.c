#include "last_thread.h"

#include "base/libc.h"
#include "base/threads.h"
#include "control.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { POLL_NS = 20 * 1000 * 1000 };

/*
 * Recognizes a helper thread by its name. LTTng's have the name of the process, followed by -ust.
 */
static bool is_helper(int tasks, const char *id, bool markers_too)
{
	char path[32], name[32] = "";
	stpcpy(stpcpy(path, id), "/comm");
	int file = openat(tasks, path, O_RDONLY | O_CLOEXEC);
	if (file >= 0) {
		(void)!read(file, name, sizeof name - 1);
		libc()->close(file);
	}
	return strstr(name, "-ust\n") || strcmp(name, "gclife-ticker\n") == 0 ||
	       strcmp(name, CONTROL_THREAD "\n") == 0 ||
	       (markers_too && strstr(name, "GC-marker-"));
}

/*
 * Returns true if the program has a thread besides this one and the main one, or if that cannot be
 * found out. It avoids readdir(), which allocates.
 */
static bool program_has_threads(bool but_markers)
{
	_Alignas(struct dirent64) char entries[512];
	const int tasks = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (tasks < 0)
		return true;
	bool found = false;
	for (ssize_t size; !found && (size = getdents64(tasks, entries, sizeof entries)) > 0;) {
		for (const char *at = entries; !found && at < entries + size;) {
			const struct dirent64 *task = (const void *)at;
			const long id = strtol(task->d_name, NULL, 10);
			found = id && id != getpid() && id != gettid() &&
			        !is_helper(tasks, task->d_name, but_markers);
			at += task->d_reclen;
		}
	}
	libc()->close(tasks);
	return found;
}

bool last_thread_is_this_one(void)
{
	return gettid() == getpid() && !program_has_threads(true);
}

/*
 * Exits once two listings in a row show none of the program's threads. One listing is not enough,
 * since it can miss a thread that starts another and then ends.
 */
static void *wait_for_the_rest(void *unused)
{
	(void)unused;
	for (int misses = 0; misses < 2; misses = program_has_threads(false) ? 0 : misses + 1)
		nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
	exit(0); /* as the C library does when the last thread ends */
}

/* True if the main thread has ended and no thread is waiting for the others yet. */
static _Atomic bool is_unwatched;

void last_thread_check(void)
{
	pthread_t thread;
	if (threads_have_helpers() && atomic_exchange(&is_unwatched, false))
		libc()->pthread_create(&thread, NULL, wait_for_the_rest, NULL);
}

static void main_has_left(__attribute__((unused)) void *key)
{
	is_unwatched = true;
	last_thread_check();
}

void last_thread_follow_main(void)
{
	static pthread_key_t key;
	static bool has_key;
	is_unwatched = false;
	has_key = has_key || pthread_key_create(&key, main_has_left) == 0;
	if (has_key)
		pthread_setspecific(key, &key);
}
