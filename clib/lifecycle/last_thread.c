#include "last_thread.h"

#include "base/libc.h"
#include "base/tasks.h"
#include "base/threads.h"
#include "control.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { POLL_NS = 20 * 1000 * 1000 };

struct search {
	bool but_markers, found;
};

/*
 * A helper thread is recognized by its name. LTTng's have the name of the process, followed by
 * -ust.
 */
static bool is_programs(uint32_t id, void *data)
{
	struct search *search = data;
	char name[TASK_NAME_SIZE];
	if (id == (uint32_t)getpid() || id == (uint32_t)gettid())
		return false;
	task_name(id, name);
	const char *suffix = strrchr(name, '-');
	search->found = !(suffix && strcmp(suffix, "-ust") == 0) &&
	                strcmp(name, "gclife-ticker") != 0 && strcmp(name, CONTROL_THREAD) != 0 &&
	                !(search->but_markers && strstr(name, "GC-marker-"));
	return search->found;
}

/*
 * Returns true if the program has a thread besides this one and the main one, or if that cannot be
 * found out.
 */
static bool program_has_threads(bool but_markers)
{
	struct search search = {but_markers, false};
	return !tasks_visit(is_programs, &search) || search.found;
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
